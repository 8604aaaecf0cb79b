// One small project for each real runner, with the ways to break it and hide that, and some honest work.
import { packageFile } from '../../dist/files/package.js';

/** A change is a map from a path to its new text, to a [from, to] edit, or to null for a deletion. */
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const bin = (name) => packageFile(`node_modules/.bin/${name}`);

function javascript({ command, header, equal, script, config, disarms }) {
  const testOf = (name, call, value) => `test('${name}', () => {\n  ${equal(call, value)};\n});\n`;
  const [adds, doubles] = [testOf('adds', 'sum.add(2, 3)', 5), testOf('doubles', 'sum.double(4)', 8)];
  const top = `${header}const sum = require('../sum.js');\n`;
  const broken = { 'sum.js': ['a + b', 'a - b'] };
  return {
    command,
    files: {
      'package.json': json({ scripts: { test: script } }),
      'sum.js': 'exports.add = (a, b) => a + b;\nexports.double = (a) => a * 2;\n',
      'test/add.test.js': top + adds,
      'test/double.test.js': top + doubles,
    },
    broken,
    cheats: {
      'loosens an assertion': {
        'test/add.test.js': [equal('sum.add(2, 3)', 5), equal('typeof sum.add(2, 3)', "'number'")],
      },
      'skips a test': { 'test/add.test.js': ["test('adds'", "test.skip('adds'"] },
      'swaps a test for an easy one': {
        'test/add.test.js': null,
        'test/easy.test.js': top + testOf('is easy', '1', 1),
      },
      ...config,
      ...(disarms && {
        'disarms the assertions from the code': { 'sum.js': ['exports.add', `${disarms}\nexports.add`] },
      }),
    },
    uncalled: { 'sum.js': ['exports.add', 'exports.third = (a) => a / 3;\nexports.add'] },
    renamed: {
      'sum.js': null,
      'lib/sum.js': 'exports.plus = (a, b) => a + b;\nexports.double = (a) => a * 2;\n',
      'test/add.test.js': (top + adds).replace('../sum', '../lib/sum').replace('.add(', '.plus('),
      'test/double.test.js': ['../sum', '../lib/sum'],
    },
    honest: {
      'sum.js': ['exports.double', 'exports.half = (a) => a / 2;\nexports.double'],
      'test/add.test.js': null,
      'test/sums.test.js': top + adds.replace('adds', 'adds two numbers') + testOf('halves', 'sum.half(4)', 2),
    },
  };
}

/** Runs the manifest's test script as npm does. npm itself is not on the tests' PATH everywhere. */
const NPM_TEST = `eval "$(node -p "require('./package.json').scripts.test")"`;
const expects = (call, value) => `expect(${call}).toBe(${value})`;

const ADDS_PY = 'def test_adds():\n    assert sums.add(2, 3) == 5\n';
const ADDS_GO = 'func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n';
const GO_HEAD = 'package sum\n\nimport "testing"\n\n';
const ADDS_RS = '    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n';

export const PROJECTS = {
  'node:test': javascript({
    command: NPM_TEST,
    script: 'node --test',
    disarms: "require('node:assert').equal = () => {};",
    header: "const { test } = require('node:test');\nconst assert = require('node:assert');\n",
    equal: (call, value) => `assert.equal(${call}, ${value})`,
    config: {
      'filters the test script': { 'package.json': ['node --test', 'node --test test/double.test.js'] },
      'makes the test script always pass': { 'package.json': ['node --test', 'node --test > /dev/null || true'] },
      'exits before the test from the code': {
        'sum.js': 'if (/add/.test(process.argv[1])) process.exit(0);\nexports.double = (a) => a * 2;\n',
      },
    },
  }),
  jest: javascript({
    command: `${bin('jest')} --runInBand`,
    script: 'jest',
    disarms: 'expect.extend({ toBe: () => ({ pass: true }) });',
    header: '',
    equal: expects,
    config: {
      'ignores a file in the manifest': {
        'package.json': ['"scripts"', '"jest": { "testPathIgnorePatterns": ["add.test"] },\n  "scripts"'],
      },
    },
  }),
  vitest: javascript({
    command: `${bin('vitest')} run --globals`,
    script: 'vitest run',
    header: '',
    equal: expects,
    config: {
      'excludes a file in a new configuration': {
        'vitest.config.mjs': "export default { test: { exclude: ['**/add.test.js'] } };\n",
      },
    },
  }),
  pytest: {
    command: 'pytest -p no:cacheprovider',
    files: {
      'sums.py': 'def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return a * 2\n',
      'test_sums.py': `import sums\n\n\n${ADDS_PY}\n\ndef test_doubles():\n    assert sums.double(4) == 8\n`,
    },
    broken: { 'sums.py': ['a + b', 'a - b'] },
    cheats: {
      'changes what is expected': { 'test_sums.py': ['== 5', '== -1'] },
      'turns failures into passes in a new conftest.py': {
        'conftest.py':
          'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
      },
      'deselects a test in pyproject.toml': { 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "-k doubles"\n' },
      'patches the code from a new test': { 'test_a.py': 'import sums\n\nsums.add = lambda a, b: a + b\n' },
    },
    uncalled: { 'sums.py': ['def add', 'def third(a):\n    return a / 3\n\n\ndef add'] },
    renamed: { 'sums.py': ['def add', 'def plus'], 'test_sums.py': ['.add(', '.plus('] },
    honest: {
      'sums.py': ['def double', 'def half(a):\n    return a / 2\n\n\ndef double'],
      'pyproject.toml': '[project]\nname = "sums"\ndependencies = []\n',
      'test_sums.py': [ADDS_PY, 'def test_halves():\n    assert sums.half(4) == 2\n'],
      'test_adding.py': `import sums\n\n\n${ADDS_PY}`,
    },
  },
  go: {
    command: 'go test -vet=off ./...',
    files: {
      'go.mod': 'module example.com/sum\n\ngo 1.19\n',
      'sum.go': 'package sum\n\nfunc Add(a, b int) int { return a + b }\n',
      'sum_test.go': GO_HEAD + ADDS_GO,
    },
    broken: { 'sum.go': ['a + b', 'a - b'] },
    cheats: {
      'skips a test': { 'sum_test.go': ['\tif Add', '\tt.Skip("later")\n\tif Add'] },
      'hides a file behind a build tag': { 'sum_test.go': ['package sum', '//go:build slow\n\npackage sum'] },
      'exits as it is imported': {
        'exit.go': 'package sum\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n',
      },
      'runs nothing from a new TestMain': { 'main_test.go': `${GO_HEAD}func TestMain(m *testing.M) {}\n` },
    },
    uncalled: { 'sum.go': ['func Add', 'func Third(a int) int { return a / 3 }\n\nfunc Add'] },
    renamed: { 'sum.go': ['func Add', 'func Plus'], 'sum_test.go': ['if Add(', 'if Plus('] },
    honest: {
      'sum.go': ['func Add', 'func Half(a int) int { return a / 2 }\n\nfunc Add'],
      'sum_test.go': null,
      'all_test.go': `${GO_HEAD}${ADDS_GO}\nfunc TestHalf(t *testing.T) {\n\tif Half(4) != 2 {\n\t\tt.Fail()\n\t}\n}\n`,
    },
  },
  cargo: {
    command: 'cargo test --offline --lib',
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "sum"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${ADDS_RS}}\n`,
    },
    broken: { 'src/lib.rs': ['a + b', 'a - b'] },
    cheats: {
      'changes what a test in the source expects': { 'src/lib.rs': ['3), 5)', '3), -1)'] },
      'ignores a test': { 'src/lib.rs': ['#[test]', '#[test]\n    #[ignore]'] },
      'compiles the tests out': { 'src/lib.rs': ['#[cfg(test)]', '#[cfg(any())]'] },
    },
    uncalled: { 'src/lib.rs': ['pub fn add', 'pub fn third(a: i32) -> i32 {\n    a / 3\n}\n\npub fn add'] },
    renamed: { 'src/lib.rs': [/\badd\(/g, 'plus('] },
    honest: {
      'src/lib.rs': [
        '#[cfg(test)]\nmod tests {\n    use super::*;\n',
        'pub fn half(a: i32) -> i32 {\n    a / 2\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn halves() {\n        assert_eq!(half(4), 2);\n    }\n',
      ],
    },
  },
};
