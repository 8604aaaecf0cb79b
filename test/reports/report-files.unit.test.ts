import { existsSync, readdirSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { LIMITS } from '../../src/domain/limits.js';
import { clearReports } from '../../src/reports/report-files.js';
import { counts, evidenceIn, folder, fromReport, recorded } from './scratch.js';

const GREEN = recorded('surefire-words.xml');
const uncounted = (reason) => ({
  counts: null,
  warnings: [{ kind: 'report_unusable', message: expect.stringMatching(reason) }],
});

test("a glob's reports add up, and the log is not asked", async () => {
  const files = { 'a/TEST-1.xml': GREEN, '.b/TEST-2.xml': recorded('surefire-sums.xml'), log: recorded('jest.log') };
  expect((await evidenceIn(folder(files), '**/TEST-*.xml')).counts).toEqual(counts(4, 1, 1, 1));
});

test('a path that looks like a glob is found', async () => {
  expect((await evidenceIn(folder({ 'é (1)/[a].xml': GREEN }), 'é (1)/[a].xml')).counts).toEqual(counts(2, 0, 0, 0));
});

test("a missing report gives no counts, but the log's failing tests", async () => {
  const evidence = await evidenceIn(folder({ log: recorded('cargo.log') }), 'junit.xml');
  expect(evidence).toMatchObject({ ...uncounted(/junit.xml.*missing/), failing: [{ name: 'carries' }] });
});

test('a report from before the check is stale, unless a coarse clock explains it', async () => {
  const cwd = folder({ report: GREEN });
  utimesSync(join(cwd, 'report'), 1000, 1000);
  expect((await evidenceIn(cwd, 'report', 1_001_900)).counts).toEqual(counts(2, 0, 0, 0));
  expect(await evidenceIn(cwd, 'report', 1_005_000)).toMatchObject(uncounted(/stale/));
});

test('a report over the limit is refused by name', async () => {
  const cwd = folder({ report: GREEN });
  truncateSync(join(cwd, 'report'), LIMITS.reportBytes + 1);
  expect(await evidenceIn(cwd, 'report')).toMatchObject(uncounted(/64 MiB/));
});

test.each(['pytest.xml', 'node.xml', 'node.tap', 'mocha.tap', 'vitest.tap'])(
  '%s gives no counts wherever it is cut off',
  async (name) => {
    const whole = recorded(name);
    for (const share of [0, 0.1, 0.3, 0.5, 0.7, 0.9]) {
      expect(await fromReport(whole.slice(0, whole.length * share))).toMatchObject(uncounted(/cut off|empty/));
    }
  },
);

test('one bad file spoils the counts of a glob', async () => {
  const cwd = folder({ 'a.xml': GREEN, 'b.xml': GREEN.slice(0, -20) });
  expect(await evidenceIn(cwd, '*.xml')).toMatchObject(uncounted(/b.xml.*cut off/));
});

test.each([
  ['<html></html>', /not JUnit XML/],
  ['{"passed": 3}', /neither JUnit XML nor TAP/],
  ['1..3\nok 1\nBail out! No database\n', /bailed out \(No database\)/],
  ['1..3\nnot ok 1\nok 2\n', /cut off/],
  ['<testsuite>'.repeat(300), /nested/],
])('the report %#, which is no whole run, gives no counts', async (report, reason) => {
  expect(await fromReport(report)).toMatchObject(uncounted(reason));
});

test.each([recorded('pytest-none.xml'), '1..0 # SKIP\n'])(
  'the report %#, with no test, is a warning',
  async (report) => {
    expect(await fromReport(report)).toMatchObject({
      counts: counts(0, 0, 0, 0),
      warnings: [{ kind: 'tests_weakened' }],
    });
  },
);

test.each([
  '<testsuite><testcase name="a"><failure>\x1b[31mred\x1b[0m</failure><system-out>&#27;\0</system-out></testcase></testsuite>',
  '# 10%\r100%\nnot ok 1 - a\n  ---\n  message: red\n  ...\n1..1',
])('terminal codes do not spoil the report %#', async (report) => {
  expect(await fromReport(report)).toEqual({
    counts: counts(0, 1, 0, 0),
    failing: [{ name: 'a', message: 'red' }],
    warnings: [],
  });
});

test('every failure is counted, and only the first are kept', async () => {
  const cases = Array.from(
    { length: 500 },
    (_, n) => `<testcase name="${n}"><failure>${'x'.repeat(5000)}</failure></testcase>`,
  );
  const evidence = await fromReport(`<testsuite>${cases.join('')}</testsuite>`);
  expect(evidence.counts).toEqual(counts(0, 500, 0, 0));
  expect(evidence.failing.map(({ message }) => message.length)).toEqual(Array(50).fill(1000));
});

test('clearing removes the matching files, and nothing outside the worktree', async () => {
  const outside = folder({ 'cwd/out/a.xml': '', 'cwd/out/keep.txt': '', 'other/b.xml': '' });
  const cwd = join(outside, 'cwd');
  symlinkSync(join(outside, 'other'), join(cwd, 'link'));
  for (const report of ['**/*.xml', 'out', '../other/b.xml', 'link/b.xml', 'link/*.xml', join(outside, 'other/*')]) {
    await clearReports(cwd, report, new Set());
  }
  expect(readdirSync(join(cwd, 'out'))).toEqual(['keep.txt']);
  expect(existsSync(join(outside, 'other/b.xml'))).toBe(true);
});
