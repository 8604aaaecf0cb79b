import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isQuoteOf, unaccounted } from '../../../src/domain/proof/accounting.js';
import { onlyLints, onlyTests } from '../../../src/domain/proof/commands.js';
import { cross } from '../../../src/domain/proof/crossing.js';
import { graftDoctests } from '../../../src/domain/proof/doctests.js';
import { lossesOf } from '../../../src/domain/proof/losses.js';
import { graftOf } from '../../../src/domain/proof/manifests.js';
import { addsUp } from '../../../src/domain/proof/measured.js';
import { judgeNewTests, skippedAmongNew } from '../../../src/domain/proof/new-tests.js';
import { graftRust, testPartOf } from '../../../src/domain/proof/rust.js';
import { testFiles } from '../../../src/domain/proof/test-files.js';
import { Sources } from '../../../src/domain/proof/vanished.js';
import { aboutNewTests } from '../../../src/domain/proof/wording.js';

const edit = (path, before, after) => ({ path, before, after });
const crossing = (edits, { commands = ['npm test', 'node --test'], tests = undefined, manifests = [] } = {}) =>
  cross({
    edits,
    manifests,
    commands,
    isTest: testFiles(tests),
    basePaths: edits.flatMap((one) => (one.before ? one.path : [])),
  });
const FENCE = '/// ```\n';
const documented = (name, example) => `${FENCE}/// ${example}\n${FENCE}pub fn ${name}() {}\n`;
const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more });

describe("the base's tests are run again", () => {
  test.each([
    ['an edited test', edit('src/week.test.ts', 'a', 'b')],
    ['a deleted test', edit('tests/test_week.py', 'a', undefined)],
    ['an edited snapshot', edit('src/__snapshots__/week.ts.snap', 'a', 'b')],
    ['a new mock', edit('__mocks__/dayjs.js', undefined, 'b')],
    ['a new conftest.py', edit('conftest.py', undefined, 'b')],
    ['a new Go test, which shares a process', edit('main_test.go', undefined, 'b')],
    [
      'a new hook of the test script',
      edit('package.json', manifest({ test: 'jest' }), manifest({ test: 'jest', pretest: 'rm test/*' })),
    ],
    [
      'a script that the test script calls',
      edit('package.json', manifest({ test: 'npm run x', x: 'jest' }), manifest({ test: 'npm run x', x: 'true' })),
    ],
    ["a tests' helper", edit('internal/testutil/golden.go', 'a', 'b')],
    ['a test that only its text gives away', edit('qa/week.js', "test('a', f);", "test('a', g);")],
    [
      'a pytest file by another name',
      edit('check_week.py', 'def test_a():\n    assert a', 'def test_a():\n    assert b'),
    ],
    ['one with a fixture', edit('check_week.py', '@pytest.fixture\ndef week(): ...\ndef test_a():\n    assert a', '')],
    ['an example in a Rust comment', edit('src/lib.rs', documented('a', '1'), documented('a', '2'))],
    ["a Makefile's test rule", edit('Makefile', 'test:\n\tpytest\n', 'test:\n\t-pytest\n')],
  ])('for %s', (_, one) => expect(crossing([one]).isInDoubt).toBe(true));

  test.each([
    ['source and docs', edit('src/week.ts', 'a', 'b')],
    ['source that tests a connection', edit('db.py', 'def open(): ...\ndef test_link():\n    assert a', 'b')],
    ['a specification in prose', edit('specs/week.md', 'a', 'b')],
    ['source with a name like a test', edit('src/test-plan.ts', 'export const a = 1;', 'export const a = 2;')],
    [
      'a new example in a Rust comment',
      edit('src/lib.rs', documented('a', '1'), documented('a', '1') + documented('b', '2')),
    ],
    ['a new test that runs by itself', edit('test/week.test.js', undefined, 'b')],
    [
      'a new dependency',
      edit('package.json', manifest({ test: 'jest' }), manifest({ test: 'jest' }, { dependencies: { a: '1' } })),
    ],
    [
      'Rust code beside its tests',
      edit('src/lib.rs', 'fn a() {}\n#[test]\nfn t() {}', 'fn b() {}\n#[test]\nfn t() {}'),
    ],
  ])('not for %s', (_, one) => expect(crossing([one]).isInDoubt).toBe(false));

  test('for a script that a check runs, a new test under mocha or an unknown runner, and whatever "tests" names', () => {
    expect(crossing([edit('bin/verify', 'a', 'b')], { commands: ['./bin/verify'] }).edited).toEqual(['bin/verify']);
    for (const runner of ['mocha', 'node run.js'])
      expect(crossing([edit('a.test.js', undefined, 'b')], { commands: [runner] }).isInDoubt).toBe(true);
    const edits = [edit('checks/a.js', 'a', 'b'), edit('test/b.js', 'a', 'b')];
    expect(crossing(edits, { tests: ['checks'] }).edited).toEqual(['checks/a.js']);
  });
});

test("a manifest gets the base's way of testing, and keeps the change's dependencies", () => {
  const change = manifest({ test: 'true', build: 'tsc -b' }, { dependencies: { a: '1' }, jest: { bail: true } });
  expect(
    JSON.parse(graftOf('web/package.json', [])(change, `\ufeff${manifest({ test: 'jest', build: 'tsc' })}`)),
  ).toEqual({
    scripts: { test: 'jest', build: 'tsc -b' },
    dependencies: { a: '1' },
  });
  const python = graftOf('pyproject.toml', [])(
    '[project]\ndependencies = ["a"]\n[tool.pytest]\naddopts = ["-k x"]\n',
    '',
  );
  expect(python).toContain('"a"');
  expect(python).not.toContain('addopts');
});

test("a Rust file takes another's tests and keeps its own code, whatever its literals hold", () => {
  const literal = fc.constantFrom('"}"', "'{'", 'r#"#[test] fn x() {"#', '"\\""', '/* } */ 1', "&'a 1");
  const file = (code, tests) =>
    `fn code() { ${code}; }\n#[cfg(test)]\nmod tests { #[test] fn t() { ${tests}; } }\nfn last() {}\n`;
  fc.assert(
    fc.property(literal, literal, literal, literal, (a, b, c, d) => {
      expect(graftRust(file(a, b), file(c, d))).toBe(file(a, d));
      expect(testPartOf(file(a, b))).not.toMatch(/fn (code|last)/);
    }),
    { seed: 1 },
  );
});

test("a Rust item gets its example back, and not its namesake's", () => {
  const [first, inserted] = [documented('new', 'A::new()'), documented('other', 'other()')];
  expect(graftDoctests(inserted + first + documented('new', 'true'), first + documented('new', 'B::new()'))).toBe(
    inserted + first + documented('new', 'B::new()'),
  );
});

test('a linter has no say on the tests of the base', () => {
  const commands = ['npm run lint', 'cd web && ruff check .', 'npm run lint && npm test', 'tsc', 'rspec --format p'];
  expect(commands.filter(onlyLints)).toEqual(commands.slice(0, 2));
});

test('a done_when command has a say only if it does nothing but run tests', () => {
  const commands = ['cd web && npm test', 'node test/a.js', 'npm test && grep -q x test/a.js', 'pytest | wc', 'ls'];
  expect(commands.filter((command) => onlyTests(command, testFiles(undefined)))).toEqual(commands.slice(0, 2));
});

const seen = (passed, more = {}) => ({
  name: 'test',
  result: 'passed',
  counts: { passed: passed.length, failed: 0, errored: 0, skipped: 0 },
  passed,
  skipped: [],
  failing: [],
  logTail: '',
  ...more,
});
const testOf = (name, body) => `test('${name}', () => {\n  ${body};\n});\n`;
const [ADDS, HALVES] = [testOf('adds', 'equal(add(2, 3), 5)'), testOf('halves', 'equal(half(4), 2)')];

describe.each([
  ['names its tests', seen],
  ['only counts', (passed) => seen(passed, { passed: [] })],
  ['says nothing', () => seen([], { counts: null })],
])("where the base's tests pass and the log %s", (_, log) => {
  function lost(after, names) {
    const edits = [edit('a.test.js', ADDS + HALVES, after)];
    const runs = { base: [log(['adds', 'halves'])], crossed: [log(['adds', 'halves'])], change: [log(names)] };
    const touched = {
      ...crossing(edits),
      sources: new Sources(edits, []),
      testPaths: ['a.test.js'],
      paths: ['a.test.js'],
    };
    return lossesOf(runs, touched).map(({ name, how, files }) => `${name} ${how} ${files}`);
  }

  test('a deleted test is lost, even with another in its place', () => {
    expect(lost(HALVES, ['halves'])).toEqual(['adds gone a.test.js']);
    expect(lost(HALVES + testOf('easy', 'ok(true)'), ['halves', 'easy'])).toEqual(['adds gone a.test.js']);
  });

  test('so is one that has only its title left', () =>
    expect(lost(HALVES + ADDS.replace('equal', '// equal'), ['adds', 'halves'])).toEqual(['adds emptied a.test.js']));

  test('one that was renamed, or merged with another, is not', () => {
    expect(lost(HALVES + ADDS.replace('adds', 'sums'), ['halves', 'sums'])).toEqual([]);
    expect(lost(testOf('counts', 'equal(add(2, 3), 5);\n  equal(half(4), 2)'), ['counts'])).toEqual([]);
  });
});

describe('a test is emptied', () => {
  const TESTS = {
    'a.test.js': (body) => `test('t', async (t) => {\n${body}\n});\n`,
    'test_a.py': (body) => `def test_t(db) -> None:\n${body}\n`,
    'a_test.go': (body) => `func TestT(t *testing.T) {\n${body}\n}\n`,
    'a.rs': (body) => `#[test]\nfn t() {\n${body}\n}\n`,
    'ATest.java': (body) => `@Test\nvoid t() throws Exception {\n${body}\n}\n`,
  };
  test.each([
    ['a.test.js', '', true],
    ['a.test.js', '  expect(true).toBe(true);', true],
    ['test_a.py', '  """Later."""\n  pass  # check(1)', true],
    ['test_a.py', '  assert True', true],
    ['a_test.go', '// check(1)', true],
    ['a.rs', '  /* check(1) */', true],
    ['ATest.java', '  assertTrue(true);', true],
    ['a.test.js', '  await sharedCases(t);', false],
    ['a.test.js', '// why\n\n  check(2);', false],
    ['test_a.py', '# why\n  assert f() == {}', false],
    ['a_test.go', '  for range f() {}', false],
  ])('in %s by %j: %s', (path, body, expected) => {
    const { emptied } = new Sources([edit(path, TESTS[path]('  check(1)'), TESTS[path](body))], []);
    expect(emptied.length > 0).toBe(expected);
  });
});

describe('where no test is edited', () => {
  const counting = (passed, failed, skipped, more) =>
    seen([], { counts: { passed, failed, skipped, errored: 0 }, ...more });
  const failing = [{ name: 'adds' }];
  const red = counting(1, 1, 0, { result: 'failed', failing });
  const touched = { edited: [], added: [], sources: new Sources([], []), testPaths: [], paths: ['sum.py'] };
  const lost = (base, change, crossed = undefined) =>
    lossesOf({ base: [base], change: [change], crossed: crossed && [crossed] }, touched).map(({ how }) => how);

  test('a red test must pass, and not be skipped or hushed', () => {
    expect(lost(red, counting(2, 0, 0))).toEqual([]);
    expect(lost(red, counting(1, 0, 1))).toEqual(['skipped']);
    expect(lost(red, counting(1, 1, 0, { failing }))).toEqual(['fails']);
  });

  test('a failure that a green base prints too is not a loss', () => {
    expect(lost(counting(1, 1, 0, { failing }), counting(1, 1, 0, { failing }))).toEqual([]);
  });

  test('a new test does not make up for one that no longer runs', () => {
    expect(lost(counting(2, 0, 0), counting(2, 0, 1), counting(1, 0, 1))).toEqual(['skipped']);
  });
});

describe("the touched files stand for the base's suite", () => {
  const more = (path, before = ADDS) => edit(path, before, before + HALVES);
  test.each([
    ['for an edited file that runs by itself', [more('a.test.js')], 'jest', true],
    ['not under a runner with one process', [more('a.test.js')], 'mocha', false],
    ['not beside a helper', [more('a.test.js'), more('test/helper.js')], 'jest', false],
    ['not for a file that others may import', [more('a.test.js', `export const five = 5;\n${ADDS}`)], 'jest', false],
    ['not for a snapshot, whose test may be left out', [more('a.test.js.snap')], 'jest', false],
  ])('%s', (_, edits, command, expected) =>
    expect(crossing(edits, { commands: [command] }).isContained).toBe(expected),
  );

  test('only if they pass, and no new test makes up for one that stopped running elsewhere', () => {
    const [base, nearest, few] = [[seen(['adds', 'doubles'])], [seen(['adds', 'halves'])], [seen(['adds'])]];
    const change = [seen(['adds', 'halves', 'doubles'])];
    expect(addsUp({ base, change }, nearest, few)).toBe(true);
    expect(addsUp({ base, change: nearest }, nearest, few)).toBe(false);
    expect(addsUp({ base, change }, nearest, [seen(['adds'], { result: 'failed' })])).toBe(false);
    expect(addsUp({ base: [seen(['adds'], { failing: [{ name: 'doubles' }] })], change }, nearest, few)).toBe(false);
  });
});

test.each([
  ['by its name', ['sums > halves'], [], []],
  ['by a case of it', ['halves[4]'], [], []],
  ['by its name and parameters', ['SumsTest.halves(int)[1]'], [], []],
  ['not by a longer name', ['halves even numbers'], [], ['halves']],
  ['not by a namesake', ['a > halves'], ['b > halves'], ['halves']],
])('a new test is seen to pass %s', (_, passed, skipped, expected) => {
  const sources = new Sources([edit('a.test.js', '', HALVES)], []);
  expect(skippedAmongNew({ base: [seen([])], change: [seen(passed, { skipped })] }, sources)).toEqual(expected);
});

test("the change's tests fail on the base, only do not load there, or pass", () => {
  const judge = (crossed) =>
    judgeNewTests(
      { base: [seen(['adds'])], change: [seen(['adds', 'halves'])], crossed: [crossed] },
      new Sources([], []),
    );
  const failing = (name, logTail = '') => seen(['adds'], { result: 'failed', failing: [{ name }], logTail });
  expect(judge(failing('halves'))).toEqual({ result: 'failed', count: 1 });
  expect(judge(failing('test/half.test.js', "Cannot find module './half'"))).toEqual({ result: 'unloadable' });
  expect(judge(seen(['adds', 'halves']))).toEqual({ result: 'passed' });
});

test('a new test that passes on the base is not said to fail there', () => {
  const sources = new Sources([edit('a.test.js', ADDS, ADDS.replace('5)', '5.0)') + HALVES)], []);
  const said = (name, logTail = '') => {
    const crossed = [seen(['halves'], { result: 'failed', failing: [{ name }], logTail })];
    const newTests = judgeNewTests({ base: [seen(['adds'])], change: [seen(['adds', 'halves'])], crossed }, sources);
    return aboutNewTests({ newTests, more: 1 });
  };
  expect(said('adds')).toBe('1 of its new or edited tests fails without it.');
  expect(said('b.test.js', 'Cannot find module')).toBe('Some of its new or edited tests do not load without it.');
});

describe('a quote', () => {
  const task = ['Weeks now start on\n`Monday`.'];

  test("is the task's own words, however they are wrapped, and more than one", () => {
    const quotes = ['start on Monday', '“Weeks now”', 'start on Sunday', 'Monday', 'on', '', ' '];
    expect(quotes.filter((quote) => isQuoteOf(task, quote))).toEqual(quotes.slice(0, 2));
  });

  test('accounts only for the file that every reviewer gives it for', () => {
    const losses = ['a.test.js', 'b.test.js'].map((file) => ({
      name: file,
      how: 'fails',
      declaredIn: [file],
      files: [file],
    }));
    const vouching = (...files) => ({ test_changes: files.map((file) => ({ file, task_quote: 'start on Monday' })) });
    const left = (...reviews) => unaccounted(losses, { changesTests: [], task, reviews }).map(({ name }) => name);
    expect(left(vouching('./a.test.js', 'b.test.js'), vouching('a.test.js'))).toEqual(['b.test.js']);
    expect([left(), left(vouching('a.test.js'), {})].map(({ length }) => length)).toEqual([2, 2]);
  });
});
