import { describe, expect, test } from '@jest/globals';
import { canariesIn } from '../../src/syntax/canaries.js';
import { changedCode } from '../../src/syntax/changed-code.js';
import { mutantsOf } from '../../src/syntax/mutants.js';
import { parse } from '../../src/syntax/parse.js';
import { probe } from '../../src/syntax/probes.js';
import { spliced } from '../../src/syntax/splice.js';

const changed = (path, before, after) => changedCode([{ path, before, after }]);
const probed = async (...edit) =>
  probe(await changed(...edit)).probes.flatMap(({ of, line }) => (of === 'loaded' ? [] : `${of} ${line}`));

const OLD = 'function f(a) {\n  if (a) {\n    return null;\n  }\n  g(a);\n  return a;\n}\n';

describe('changed code', () => {
  test.each([
    ['a comment', 'a.js', OLD, `// TODO: write it\n${OLD}`],
    ['another layout', 'a.js', "f('a', [1]);", 'f(\n  "a",\n  [1,],\n)'],
    ['another layout', 'a.py', "f('a', [1], (1, 2))\n", 'f(\n    "a",\n    [1,],  # one\n    (1, 2,),\n)\n'],
    ['a pair of braces', 'a.js', 'if (a) f({ a });', 'if (a) {\n  f({ a, })\n}'],
    ['a type', 'a.ts', 'const f = (a) => a;', 'export interface A { a: 1 }\nconst f = (a: A): A => a;'],
    ['a docstring', 'a.py', 'def f():\n    return 1\n', 'def f():\n    """One."""\n    return 1\n'],
    ['an overload', 'a.py', 'import a\n', 'import a\n@typing.overload\ndef f(a: int) -> int: ...\n'],
    [
      'a method of a protocol',
      'a.py',
      'class A(Protocol):\n    a = 1\n',
      'class A(Protocol):\n    a = 1\n    def f(self): ...\n',
    ],
    ['a test in the source', 'a.rs', 'fn a() {}', 'fn a() {}\n#[cfg(test)]\nmod t { fn b() {} }'],
  ])('is not %s', async (_, ...edit) => expect(await probed(...edit)).toEqual([]));

  const FUNCTIONS = {
    'a.js': (value) => `function f(a) { return ${value}; }`,
    'a.py': (value) => `def f(a): return ${value}\n`,
    'a.go': (value) => `package a; func f(a A) A { return ${value} }`,
    'a.rs': (value) => `fn f(a: A) -> A { ${value} }`,
    'A.java': (value) => `class A { A f(A a) { return ${value}; } }`,
  };
  test.each([
    ...Object.keys(FUNCTIONS).map((path) => [path, 'split(a, ",")', 'split(a, ";")']),
    ['a.js', 'a + 1', "a + '1'"],
    ['a.js', 'g()', 'g({})'],
    ['a.js', 'g(a)', 'g({ a })'],
    ['a.js', '[a, -1]', '[a - 1]'],
    ['a.py', 'g()', 'g("")'],
    ['a.py', 'a', 'a,'],
    ['a.rs', '(a)', '(a,)'],
  ])('is punctuation that means something, in %s: %s to %s', async (path, ...values) =>
    expect(await probed(path, ...values.map(FUNCTIONS[path]))).toEqual(['function 1']),
  );

  test.each([
    ['an if', (a, b) => `function f() {\nif (x) ${a};\nelse ${b};\n}`],
    ['two', (a, b) => `function f() {\nif (x) ${a};\nif (y) ${b};\n}`],
  ])('is the branches of %s that trade places', async (_, text) =>
    expect(await probed('a.js', text('g()', 'h()'), text('h()', 'g()'))).toEqual(['function 2', 'function 3']),
  );

  test.each([
    ['0, err', false],
    ['0, &Failure{a, err}', false],
    ['0, io.ErrShort', false],
    ['a + err', true],
    ['"err"', true],
  ])('is a branch that returns %s, or it is excused', async (value, isProbed) => {
    const text = `package a\nfunc f() {\n  if a {\n    return ${value}\n  }\n}`;
    expect((await probed('a.go', '', text)).includes('function 4')).toBe(isProbed);
  });

  test('is not a function that moved to another file', async () => {
    const edits = [
      { path: 'a.js', before: OLD, after: undefined },
      { path: 'b.js', before: undefined, after: OLD },
    ];
    expect(probe(await changedCode(edits)).probes).toEqual([]);
  });

  test.each([
    ['the new one of two like statements', OLD.replace('{\n', '{\n  if (!a) {\n    return null;\n  }\n'), [2, 3]],
    ['a statement behind a way out', OLD.replace('return a', 'return -a'), [6]],
    ['a function that lost a statement', OLD.replace('  g(a);\n', ''), [1]],
    ['a function with another parameter', OLD.replace('f(a)', 'f(a = 1)'), [1]],
    ['a guard, but not its error', OLD.replace('{\n', '{\n  if (!a)\n    throw new Error();\n'), [2]],
    ['a call, but not what reports its error', OLD.replace('g(a)', 'g(a).catch(\n(e) => console.error(e))'), [5]],
    ['what swallows an error', OLD.replace('g(a)', 'g(a).catch(\n() => null)'), [5, 6]],
    ['an empty catch', OLD.replace('g(a);', 'try { g(a); }\ncatch {}'), [5, 5, 6]],
    ['an error, if there is nothing else', OLD.replace('return null', "throw new Error('No a')"), [3]],
    ['a branch that is left for later', OLD.replace('return null', "throw new Error('TODO')"), [3]],
  ])('is %s', async (_, after, lines) =>
    expect(await probed('a.js', OLD, after)).toEqual(lines.map((line) => `function ${line}`)),
  );

  test('is not the closure that makes an error in Rust', async () =>
    expect(
      await probed('a.rs', '', 'fn f() -> R {\n  g()\n    .map_err(|_| Error::Empty)\n    .map(|a| a)\n}'),
    ).toEqual(['function 2', 'function 4']));

  test('is a constant, which runs when its file is loaded', async () =>
    expect(await probed('a.py', 'import os\nA = 1\n', 'import os\nA = 2\n')).toEqual(['top 2']));

  test('is unknown in a file that is nested too deeply', async () =>
    expect(await changed('a.js', '', `a = ${'['.repeat(5000)}${']'.repeat(5000)}`)).toBeUndefined());
});

describe('mutants', () => {
  const mutants = async (path, before, after, most = 20) =>
    mutantsOf(await changed(path, before, after), most, []).map(({ line, change }) => `${line}: ${change}`);

  test('take the lines in turn, the most telling first', async () => {
    const text = 'function f(a, b) {\n  if (a > 1 && b) return true;\n  console.log(a);\n  save(a);\n}';
    expect(await mutants('a.js', '', text)).toEqual([
      '2: > to >=',
      '4: without save(a);',
      '2: the condition to false',
      '2: the condition to true',
      '2: without b',
      '2: without a > 1',
      '2: true to false',
    ]);
    expect(await mutants('a.js', '', text, 1)).toHaveLength(1);
  });

  test.each([
    ['a.py', 'def f(a):\n    return a / 2\n', ['2: / to *', '2: a / 2 to None']],
    ['a.go', 'package a\nfunc f() (int, error) { return 1, nil }', ['2: 1 to 2']],
    ['a.rs', 'fn f(a: i32) -> bool { a <= 2 }', ['1: <= to <']],
    ['A.java', 'class A { String f() { return "a"; } }', ['1: "a" to ""']],
  ])('are made in %s', async (path, text, expected) => expect(await mutants(path, '', text)).toEqual(expected));

  test("are spare if their line has another, but a boundary's never is", async () => {
    const all = mutantsOf(await changed('a.js', '', 'const f = (a) => a > 1 && a < 5;'), 20, []);
    expect(all.filter(({ isSpare }) => !isSpare).map(({ change }) => change)).toEqual(['> to >=', '< to <=']);
    expect(all).toHaveLength(5);
  });

  const NEW = 'function h(a) {\n  return a > 1;\n}\n';
  test.each([
    ['a new function', OLD + NEW, true],
    ['one that an old function now calls', OLD.replace('g(a)', 'h(a)') + NEW, false],
    ['a new method', `${OLD}class A { h(a) { return a > 1; } }`, false],
    ['a new constant', `${OLD}const big = size > 1;`, false],
  ])("in %s are out of the base's tests' reach, or not", async (_, after, expected) => {
    const [first] = mutantsOf(await changed('a.js', OLD, after), 1, []);
    expect(first).toMatchObject({ change: '> to >=', isOutOfOldReach: expected });
  });

  test('are nowhere in a stretch that never ran', async () => {
    const text = 'function f(a) {\n  if (a > 1) {\n    open(a);\n    save(a);\n  }\n}';
    const all = mutantsOf(await changed('a.js', '', text), 20, [{ file: 'a.js', line: 3 }]);
    expect(new Set(all.map(({ line }) => line))).toEqual(new Set([2]));
  });

  test('spare a statement of which only a message changed', async () => {
    const saying = (text) => `function f(a) {\n  show('${text}', a > 1);\n}`;
    expect(await mutants('a.js', saying('old'), saying('new'))).toEqual([]);
  });
});

test.each([
  ['a.test.js', "test('t', () => { assert.equal(f(), 5); });", 'assert.equal(f(), "gaffer canary")'],
  ['a.test.js', "import check from 'node:assert';\ntest('t', () => check.ok(f()));", 'check.ok(false)'],
  ['a.test.js', "import { strict as is } from 'assert';\ntest('t', () => is(f(), 'why'));", "is(false, 'why')"],
  ['a.test.js', "const { equal: eq } = require('assert');\ntest('t', () => eq(f(), 5));", 'eq(f(), "gaffer canary")'],
  ['a.test.ts', "it('t', () => expect(f()).toEqual([1]));", 'expect(f()).toEqual("gaffer canary")'],
  [
    'a.test.js',
    "it('t', () => { try { f(); } catch { assert(g()); } assert.ok(h()); });",
    'assert(g()); } assert.ok(false)',
  ],
  ['a.test.js', "/** @jest-environment jsdom */\nit('t', () => assert(f()));", '*/// @ts-nocheck\n'],
  ['test_a.py', 'assert ALL\ndef test_t():\n    for a in ALL:\n        assert a\n', 'assert not (a)'],
  ['test_a.py', 'def test_t():\n    assert f() == 5\n', 'assert f() == "gaffer canary"'],
  ['test_a.py', 'class A(TestCase):\n    def test_t(self):\n        self.assertFalse(f())\n', 'self.assertFalse(1)'],
  ['a_test.go', 'package a\nfunc TestT(t *testing.T) { if f() != 5 { t.Fatal() } }', 'if (true || (f() != 5))'],
  ['a_test.go', 'package a\nfunc TestT(t *testing.T) { require.Equal(t, 5, f()) }', 'require.Equal(t, 0, 1); require'],
  ['a.rs', 'fn f() { assert!(a); }\n#[test]\nfn t() { assert_eq!(f(), 5); }', '{ assert_eq!(0, 1); assert_eq!(f()'],
  ['ATest.java', 'class A { @Test void t() { assertEquals(5, f()); } }', 'assertEquals(0, 1); assertEquals(5'],
])("a canary in %s speaks the suite's own terms: %s", async (path, text, expected) => {
  const file = await parse(path, text);
  const [canary, ...others] = canariesIn(file, !path.endsWith('.rs'));
  expect(spliced(file, [canary.splice])).toContain(expected);
  expect(others).toEqual([]);
});
