import { cpSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { counts, evidenceIn, folder, fromLog, fromReport, RECORDED, recorded, rosterOf } from './scratch.js';

/** Failing tests, each as a part of its name and a part of its message. */
const failing = (tests) =>
  Object.entries(tests).map(([name, message]) => ({
    name: expect.stringContaining(name),
    message: expect.stringContaining(message),
  }));

const PYTEST = { test_carries: '(5 + 5) == 11', test_stores: 'no database' };
const JEST = { carries: 'Received:\n10', 'unloadable.test.js': 'Cannot find module' };
const VITEST = { unloadable: 'Cannot find module', carries: '10 !== 11' };
const NODE = { carries: '10 !== 11', unloadable: 'test failed' };
const GO = { TestCarries: 'got 10', TestFlaky: 'first try' };
const JAVA = { carries: 'expected:<11> but was:<10>', stores: 'no database' };

describe.each([
  [['pytest.log', 'pytest-colour.log', 'pytest-quiet.log'], counts(3, 1, 1, 2), PYTEST],
  [['pytest-unloadable.log'], counts(0, 0, 1, 0), { 'unloadable.py': '' }],
  [['pytest-none.log'], counts(0, 0, 0, 0), {}],
  [['pytest-subtests.log'], counts(3, 2, 0, 2), { test_carries: '10 != 11', test_stores: 'no database' }],
  [
    ['unittest.log', 'unittest-verbose.log'],
    counts(2, 1, 1, 2),
    { test_stores: 'no database', test_carries: '10 != 11' },
  ],
  [['rspec.log'], counts(2, 1, 0, 1), { 'sums carries': '' }],
  [['jest.log', 'jest-colour.log'], counts(3, 1, 0, 2), JEST],
  [['vitest.log', 'vitest-colour.log'], counts(3, 1, 0, 2), VITEST],
  [['mocha.log', 'mocha-colour.log'], counts(3, 1, 0, 2), { 'sums large carries': '10 !== 11' }],
  [['node.log', 'node-colour.log', 'node.tap'], counts(3, 2, 0, 2), NODE],
  [['cargo.log', 'cargo-colour.log', 'cargo-quiet.log'], counts(3, 1, 0, 1), { carries: 'left: 10' }],
  [['nextest.log', 'nextest-uncaptured.log'], counts(2, 1, 0, 1), { carries: '' }],
  [['maven-colour.log'], counts(3, 2, 1, 1), { carries: JAVA.carries, flaky: '', stores: JAVA.stores }],
  [['maven-rerun.log'], counts(4, 1, 1, 1), JAVA],
  [['go-verbose.log'], counts(1, 2, 0, 1), GO],
  [['go-json.log'], counts(1, 2, 0, 1), { TestCarries: '', TestFlaky: '' }],
  [['go.log'], null, GO],
  [['gotestsum.log', 'gotestsum-rerun.log', 'phpunit.log', 'mocha.tap'], null, {}],
])('the log', (names, expected, tests) => {
  test.each(names)('%s gives what its summary says, or nothing if that is unknown', async (name) => {
    const evidence = { counts: expected, failing: failing(tests), warnings: [] };
    expect(await fromLog(recorded(name))).toEqual(evidence);
    expect(await fromLog(recorded(name).replaceAll('\n', '\r\n'))).toEqual(evidence);
  });
});

test.each([
  ['pytest.xml', counts(3, 1, 1, 2), PYTEST],
  ['pytest-unloadable.xml', counts(0, 0, 1, 0), { unloadable: 'No module named' }],
  // jest-junit writes a todo as a pass, and a suite that failed to load as two cases.
  ['jest.xml', counts(4, 2, 1, 1), JEST],
  ['vitest.xml', counts(3, 2, 0, 2), { carries: VITEST.carries, unloadable: VITEST.unloadable }],
  ['vitest.tap', counts(3, 1, 0, 2), { 'sums > large > carries': '' }],
  ['mocha.xml', counts(3, 1, 0, 2), { carries: '10 !== 11' }],
  ['mocha.tap', counts(3, 1, 0, 2), { carries: '' }],
  ['node.xml', counts(3, 2, 0, 2), NODE],
  ['node.tap', counts(3, 2, 0, 2), NODE],
  ['node-hook.tap', counts(1, 0, 1, 0), { store: 'cannot close' }],
  ['nextest.xml', counts(2, 1, 0, 0), { carries: 'left: 10' }],
  ['gotestsum.xml', counts(1, 3, 0, 1), { TestMain: 'exit status 3', TestCarries: 'got 10', TestFlaky: 'first try' }],
  ['gotestsum-rerun.xml', counts(2, 1, 0, 1), { TestCarries: 'got 10' }],
  ['phpunit.xml', counts(3, 1, 1, 1), { testCarries: 'identical to 11', testStores: 'no database' }],
  ['surefire-sums.xml', counts(2, 1, 1, 1), { stores: JAVA.stores, carries: JAVA.carries }],
])('the report %s gives its cases, also with a byte-order mark and CRLF', async (name, expected, tests) => {
  const evidence = { counts: expected, failing: failing(tests), warnings: [] };
  expect(await fromReport(recorded(name))).toEqual(evidence);
  expect(await fromReport(`\ufeff${recorded(name).replaceAll('\n', '\r\n')}`)).toEqual(evidence);
});

test.each(['pnpm.log', 'turbo.log', 'concurrently.log'])('%s is read package by package', async (name) => {
  const evidence = await fromLog(recorded(name));
  expect(evidence.counts).toEqual(counts(6, 2, 0, 4));
  expect(evidence.failing.map(({ name }) => name).sort()).toEqual(['carries', 'sums › large › carries']);
  expect((await rosterOf(name)).passed.sort()).toEqual(['adds', 'adds', 'adds', 'adds', 'doubles', 'doubles']);
});

test.each([
  [
    'dotnet',
    '  Failed Sums.Carries [12 ms]\n  Error Message:\n   10 is not 11\n  Stack Trace:\n\nFailed!  - Failed:     1, Passed:     4, Skipped:     2, Total:     7, Duration: 2 s\n',
    counts(4, 1, 0, 2),
  ],
  ['Gradle', 'SumsTest > Carries() FAILED\n    10 is not 11\n\n7 tests completed, 1 failed, 2 skipped\n', null],
])('a log in the form of %s is read', async (_, log, expected) => {
  expect(await fromLog(log)).toMatchObject({ counts: expected, failing: failing({ Carries: '10 is not 11' }) });
});

test('a test that quotes a summary is not taken for a package', async () => {
  expect((await fromLog(`expected: 9 passed in 0.1s\n${recorded('pytest.log')}`)).counts).toEqual(counts(3, 1, 1, 2));
});

const SUMS = [
  ['adds', 'adds', 'doubles'],
  ['divides', 'rounds'],
];

test.each([
  ...[
    'node.log',
    'node-colour.log',
    'node.tap',
    'node.xml',
    'mocha.log',
    'jest-verbose.log',
    'vitest-verbose.log',
    'vitest.xml',
  ].map((name) => [name, ...SUMS]),
  ['pytest-verbose.log', ['test_doubles[1]', 'test_doubles[2]', 'test_doubles[3]'], ['test_divides', 'test_rounds']],
  ['unittest-verbose.log', ['test_adds', 'test_doubles'], ['test_divides', 'test_rounds']],
  ['cargo.log', ['adds', 'flaky', 'add'], ['divides']],
  ['nextest.log', ['adds', 'flaky'], []],
  ['go-verbose.log', ['TestAdds'], ['TestDivides']],
  ['go-json.log', ['TestAdds'], ['TestDivides']],
])('%s names the tests that passed and those that were skipped, but no suite', async (name, passed, skipped) => {
  const named = (names) => names.map((name) => expect.stringContaining(name));
  expect(await rosterOf(name)).toEqual({ passed: named(passed), skipped: named(skipped) });
});

describe('run live', () => {
  async function run(sample, args) {
    const cwd = folder();
    cpSync(join(RECORDED, 'samples', sample), cwd, { recursive: true });
    const { all } = await execa(process.execPath, args, { cwd, all: true, reject: false, extendEnv: false, env: {} });
    writeFileSync(join(cwd, 'log'), all);
    return cwd;
  }

  test('jest is counted', async () => {
    const cwd = await run('jest', [
      createRequire(import.meta.url).resolve('jest/bin/jest'),
      '-i',
      '--cacheDirectory=.c',
    ]);
    const evidence = await evidenceIn(cwd);
    expect(evidence.counts).toEqual(counts(3, 1, 0, 2));
    expect(evidence.failing).toEqual(expect.arrayContaining(failing(JEST)));
  });

  test('node:test is counted alike from its log, its JUnit report and its TAP', async () => {
    const since = Date.now();
    const reporters = Object.entries({ spec: 'stdout', junit: 'out.xml', tap: 'out.tap' }).flatMap(([name, to]) => [
      `--test-reporter=${name}`,
      `--test-reporter-destination=${to}`,
    ]);
    const cwd = await run('node', ['--test', ...reporters, 'sums.test.mjs', 'unloadable.test.mjs']);
    for (const report of [undefined, 'out.xml', 'out.tap']) {
      expect(await evidenceIn(cwd, report, since)).toEqual({
        counts: counts(3, 2, 0, 2),
        failing: failing(NODE),
        warnings: [],
      });
    }
  });
});
