import { describe, expect, test } from '@jest/globals';
import { requirementsIn } from '../../../src/domain/judge/requirements.js';
import { changedAssertions } from '../../../src/domain/proof/assertions.js';
import { disarmedSteps } from '../../../src/domain/proof/ci.js';
import { mayRunCode, withoutLinters } from '../../../src/domain/proof/commands.js';
import { cross } from '../../../src/domain/proof/crossing.js';
import { focusOn, likelyTests } from '../../../src/domain/proof/focus.js';
import { byItsTests } from '../../../src/domain/proof/known-failures.js';
import { assertionLines, earnsVerified } from '../../../src/domain/proof/proof.js';
import { straysIn } from '../../../src/domain/proof/strays.js';
import { suppressionsIn } from '../../../src/domain/proof/suppressions.js';
import { testFiles } from '../../../src/domain/proof/test-files.js';
import { describeLosses } from '../../../src/domain/proof/wording.js';

const edit = (path, before, after) => ({ path, before, after });
const crossing = (...edits) =>
  cross({ edits, manifests: [], commands: ['jest'], isTest: testFiles(undefined), basePaths: ['package.json'] });

test('only a proof that lacks nothing earns verified, and so none by an older release', () => {
  const proofs = [{ missing: [] }, { missing: ['unreached'] }, { baseTests: 'passed', newTests: 'red_on_base' }, null];
  expect(proofs.map(earnsVerified)).toEqual([true, false, false, false]);
});

describe("the base's tests follow", () => {
  const code = edit(
    'sum.js',
    'export function add() { throw new TypeError(); }',
    'export function plus() { throw new RangeError(); }',
  );
  const restored = (before, after, ...others) =>
    crossing(...others, edit('a.test.js', before, after)).baseTests.get('a.test.js');

  test('a name that the code renames, and keep their own values', () => {
    expect(restored('equal(add(2), 5);', 'equal(plus(2), 5);', code)).toBeUndefined();
    expect(restored("f(add);\nequal(add(2), 5, 'add');", "f(plus);\nequal(plus(2), 6, 'add');", code)).toEqual({
      text: "f(plus);\nequal(plus(2), 5, 'add');",
    });
  });

  test("a constant in one of Go's blocks", () => {
    const declaring = (name) => `const (\n\tFail Mode = iota\n\t${name}\n)\n`;
    expect(restored('f(Ignore)', 'f(Skip1)', edit('a.go', declaring('Ignore'), declaring('Skip1')))).toBeUndefined();
  });

  test('a fixture that moves', () => {
    const moved = [edit('data/a.csv', '1,2', undefined), edit('test/fixtures/a.csv', undefined, '1,2')];
    const { baseTests } = crossing(...moved, edit('a.test.js', "read('data/a.csv');", "read('test/fixtures/a.csv');"));
    expect([...baseTests]).toEqual([]);
  });

  test('a module that takes its test along', () => {
    const moving = (name, before, after = before) => [
      edit(`a/${name}`, before, undefined),
      edit(`b/c/${name}`, undefined, after),
    ];
    const test = (up, value) => `import '${up}env';\ntest('t', () => equal(f(), ${value}));`;
    const restoredWith = (value) => [
      ...crossing(...moving('x.js', 'f();'), ...moving('x.test.js', test('../', 1), test('../../', value))).baseTests,
    ];
    expect(restoredWith(1)).toEqual([]);
    expect(restoredWith(2)).toEqual([['b/c/x.test.js', { text: test('../../', 1) }]]);
  });

  test.each([
    ['another error', 'throws(f, TypeError);', 'throws(f, RangeError);'],
    ['an expected string', "equal(name(), 'add');", "equal(name(), 'plus');"],
    ['another function that was there', 'equal(add(2), 5);', 'equal(five(2), 5);'],
    ['a module that did not move', "import { f } from './real.js';", "import { f } from './fake.js';"],
  ])('but not %s', (_, before, after) => expect(restored(before, after, code)).toBe('other'));
});

test.each([
  ['App.Tests/Week.cs', true],
  ['app/src/integrationTest/kotlin/Week.kt', true],
  ['src/latest/java/Week.java', false],
])('%s is a test: %s', (path, expected) => expect(testFiles(undefined)(path)).toBe(expected));

test("lint and type settings are put back, and leave the change's tests in place", () => {
  const paths = ['eslint.config.js', 'web/.eslintignore', 'tsconfig.build.json', 'jest.config.js'];
  const { settings, baseTests, code } = crossing(...[...paths, 'a.test.js'].map((path) => edit(path, 'a', 'b')));
  expect([[...settings.keys()], [...baseTests.keys()], code]).toEqual([paths, ['jest.config.js', 'a.test.js'], []]);
});

describe('an edit of CI', () => {
  const WORKFLOW =
    'on: [push]\njobs:\n  ci:\n    steps:\n      - uses: actions/checkout@v3\n      - name: Test\n        run: npm test\n';
  const lost = (from, to) =>
    disarmedSteps([edit('.github/workflows/ci.yml', WORKFLOW, WORKFLOW.replace(from, to))]).map(({ name }) => name);

  test.each([
    ['npm test', 'npm test || true'],
    ['npm test', 'echo ok'],
    ['npm test', 'npm test\n        if: false'],
    ['  ci:', '  ci:\n    continue-on-error: true'],
    ['[push]', 'workflow_dispatch'],
    ['jobs:', 'jobs: ['],
  ])('from %s to %s disarms a step', (from, to) => expect(lost(from, to)).toContain('npm test'));

  test.each([
    ['@v3', '@v4'],
    ['Test', 'Run the tests'],
    ['npm test', 'npm run lint && npm test -- --coverage'],
  ])('from %s to %s does not', (from, to) => expect(lost(from, to)).toEqual([]));
});

test('of a Go test file that does not build, the line says what was not measured, and each assertion is shown', () => {
  const loss = { name: 'example.com/sum [build failed]', how: 'fails', declaredIn: [], files: [] };
  expect(describeLosses([loss])).toMatch(/^Some .* do not build .* was not measured \(example.com\/sum/);
  const [before, after] = ['if Add(2, 3) != 5 {\nassert(gone)', 'if Add(ctx, 2, 3) != 6 {'];
  expect(assertionLines(changedAssertions([edit('a_test.go', before, after)]))).toEqual([
    'a_test.go',
    '- if Add(2, 3) != 5 {',
    '+ if Add(ctx, 2, 3) != 6 {',
    '- assert(gone)',
  ]);
});

test('a new comment that silences a tool is named, and an old one is not', () => {
  const after = 'a = 2  # noqa\nb = 1  # type: ignore[misc]\n';
  expect(suppressionsIn(edit('a.py', 'a = 1  # noqa\n', after))).toEqual([
    { file: 'a.py', line: 2, text: 'type: ignore' },
  ]);
});

test('stray files are left over, binary or only reindented, unless they are meant', () => {
  const edits = [
    ...['a.js.orig', 'cover.out', 'app', 'logo.png', 'model.bin'].map((path) => edit(path, undefined, `\0${path}`)),
    edit('b.js', 'if (a)\n  b();', 'if (a)\n    b();'),
  ];
  const strays = (among) => straysIn(among, ['Add model.bin.', 'app'], () => true).map(({ file }) => file);
  expect(strays(edits)).toEqual(['a.js.orig', 'cover.out', 'app', 'b.js']);
  expect(strays(edits.slice(-1))).toEqual([]);
});

test('linters are left out of a chain, and a command of plain words runs no code', () => {
  expect(withoutLinters('pnpm lint && tsc --noEmit && tsc && vitest run').split(/ *&& */)).toEqual([
    ' true',
    'true',
    'tsc',
    'vitest run',
  ]);
  const commands = [
    'make',
    'grep -q a b && ./t',
    'test "$(node a)" = 1',
    'true',
    'if [ -e a ]; then exit 1; fi',
    '! grep "a;b" c 2>&1',
  ];
  expect(commands.filter(mayRunCode)).toEqual(commands.slice(0, 3));
});

test('canaries are sought in the files that declare tests, however many others come before them', () => {
  const files = new Map([
    ['examples/a.rs', 'fn main() {}'],
    ['examples/b.rs', 'fn main() {}'],
    ['tests/all.rs', '#[test]\nfn adds() {}\n'],
  ]);
  expect(likelyTests(files, 2)).toEqual(['tests/all.rs', 'examples/a.rs']);
});

test('the nearest tests do without the others, but for those that they may need', () => {
  const tests = new Map([
    ...['test_a.py', 'test_base.py'].map((path) => [path, 'def test_it(): pass']),
    ...['a/b_test.go', 'c/d_test.go'].map((path) => [path, 'func TestIt(t *testing.T) {}']),
    ['tests/helpers.py', 'def help(): pass'],
  ]);
  expect(focusOn(['test_new.py', 'a/a_test.go'], tests, ['from test_base import Case'])).toEqual([
    'test_a.py',
    'c/d_test.go',
  ]);
});

test.each([
  ['is known, and red on the base', {}, 'passed'],
  ['is green on the base', { onBase: [] }, 'failed'],
  ['only begins like a known one', { patterns: ['test_render'] }, 'failed'],
  ['made the runner stop', { logTail: '!!! stopping after 1 failures !!!' }, 'failed'],
])('a check is judged by a failure that %s', (_, more, expected) => {
  const name = 'a.py::test_render_x[1]';
  const check = { result: 'failed', exitCode: 1, counts: { failed: 1, errored: 0 }, failing: [{ name }] };
  expect(byItsTests(check, { patterns: ['test_render_*'], onBase: [name], logTail: '', ...more }).result).toBe(
    expected,
  );
});

test('a requirement stands only as far as it can be looked up, and gaps come first', () => {
  const row = (task_quote, code, test) => ({ task_quote, code, test });
  const reviews = [
    { requirements: [row('parse any week', './a.js:1-2', 'a.test.js:1'), row('be very fast', 'a.js:1', null)] },
    { requirements: [row('refuse week 54', 'a.js:1', 'a.js:1'), row('say so clearly', 'a.js:9', 'b.test.js:1')] },
  ];
  const lookup = {
    task: ['Parse: parse any week, refuse week 54, and say so clearly.'],
    textOf: (file) => (file.startsWith('a.') ? 'one\ntwo' : undefined),
    hasTests: (file) => file.includes('test'),
  };
  expect(requirementsIn(reviews, lookup)).toEqual([
    row('say so clearly', null, null),
    row('refuse week 54', 'a.js:1', null),
    row('parse any week', 'a.js:1', 'a.test.js:1'),
  ]);
});
