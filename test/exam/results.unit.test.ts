import { expect, test } from '@jest/globals';
import { rulingOn } from '../../src/domain/exam/exam.js';
import { failingTitles, isSeenToPass, resultsOf } from '../../src/domain/exam/results.js';

const PYTHON = { file: 'test_a.py', text: 'def test_halves(n):\n    assert half(7) == 3.5\n' };
const GO = { file: 'a_test.go', text: 'func TestHalf(t *testing.T) {\n}\n' };
const RUBY = { file: 'a_spec.rb', text: "  it 'halves odd numbers' do\n  end\n" };
const [A, B] = ['a', 'b'].map((name) => ({ file: `${name}.test.js`, text: `test('does ${name}', () => {});\n` }));
const EACH = { file: 'each.test.js', text: "test.each([7])('halves %i', () => {});\n" };

const seen = ({ passed = [], failing = [], count = passed.length, logTail = '', result }) => [
  {
    name: 'test',
    result: result ?? (failing.length > 0 ? 'failed' : 'passed'),
    error: null,
    counts: { passed: count, failed: failing.length, errored: 0, skipped: 0 },
    failing: failing.map((name) => ({ name, message: '' })),
    passed,
    skipped: [],
    logTail,
  },
];

test.each([
  [PYTHON, 'test_a.py::test_halves[7-3.5]', ['test_halves']],
  [GO, 'TestHalf/seven', ['TestHalf']],
  [GO, 'TestHalfway', []],
  [RUBY, 'Sum halves odd numbers', ['halves odd numbers']],
  [A, 'sums > does a', ['does a']],
  [EACH, 'halves 7', []],
  [PYTHON, 'assert half(7) == 3.5', []],
])('the coder is told only a title that the file has: %#', (file, name, told) => {
  expect(failingTitles([file], seen({ failing: [name] }))).toEqual(told);
});

test.each([
  ['by name', { passed: ['old', 'does a'] }, { passed: ['old'] }, true],
  ['by count', { count: 2 }, { count: 1 }, true],
  ['not by the same count', { count: 1 }, { count: 1 }, false],
  ["not by the coder's test of the same name", { passed: ['does a'] }, { passed: ['does a'] }, false],
  ['not by a file that exited early', { passed: ['old', 'a.test.js'] }, { passed: ['old'] }, false],
])('a hidden test is seen to pass %s', (_, withThem, without, expected) => {
  expect(isSeenToPass([A], seen(withThem), seen(without))).toBe(expected);
});

test.each([
  [[A, B], { passed: ['does a'] }, ['passed', 'unrun']],
  [[A, B], { passed: ['does a'], failing: ['does b'] }, ['passed', 'failed']],
  [[A, B], { passed: ['does a'], failing: ['b.test.js'] }, []],
  [[A, B], { count: 3, failing: ['does b'] }, ['failed']],
  [[A, B], { passed: ['does a', 'does b'], failing: ['known'] }, ['passed', 'passed']],
  [[B], { failing: ['b.test.js'], logTail: 'Cannot find module' }, ['unloadable']],
  [[B], { result: 'failed' }, ['failed']],
])('a run settles only the files that it leaves in no doubt: %#', (files, run, results) => {
  expect(resultsOf(files, seen(run), ['known']).map(({ result }) => result)).toEqual(results);
});

test.each([
  [[], 'failed'],
  [[false, undefined], 'failed'],
  [[false, false], 'dismissed'],
  [[false, true], 'upheld'],
])('the rulings %j come to %s', (rulings, result) => {
  const reviews = rulings.map((upheld) => ({ exam: upheld === undefined ? [] : [{ file: './a.js', upheld }] }));
  expect(rulingOn('a.js', reviews)).toBe(result);
});
