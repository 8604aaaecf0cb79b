import { expect, test } from '@jest/globals';
import stringWidth from 'string-width';
import { mergeLines } from '../../src/cli/render/merge.js';
import { nextCommands } from '../../src/cli/render/next.js';
import { report } from '../../src/cli/render/report.js';
import { runTable } from '../../src/cli/render/runs.js';
import { transcriptText } from '../../src/cli/render/transcript.js';
import { check, ended, failedCheck, finding, look, run } from './runs.js';

test('a report gives the verdict, its evidence and the next command', () => {
  const evidence = {
    checks: [failedCheck(), check({ name: 'lint', severity: 'advisory', counts: null })],
    findings: [finding(), finding({ description: 'Too slow.', dismissed: true, dismissal_rationale: 'It runs once.' })],
    warnings: [{ kind: 'tests_weakened', message: 'Fewer tests pass than on the base.' }],
  };
  expect(report(ended('rejected', 'checks_failed', evidence), look())).toEqual([
    '✗ rejected (checks_failed)',
    '  It ended.',
    '',
    '  Checks    ✗ test: failed with exit 1 (1 of 3 failed)',
    '              leap years · expected 29',
    '              /home/runs/r1/test.log',
    '            ✓ lint (advisory): passed',
    '  Findings  ✗ Week 53 is lost.',
    '              blocker · src/week.ts · from first',
    '            · Too slow.',
    '              blocker · src/week.ts · from first',
    '              dismissed: It runs once.',
    '  Warnings  ! Fewer tests pass than on the base.',
    '  Change    2 files, +10 -1 · bbbbbbb · gaffer/parse-12',
    '  Spent     50s · $0.42 · 12K tokens',
    '  Evidence  /home/runs/r1/summary.md',
    '  Next      gaffer logs r1',
    "            gaffer retry r1 'what to do differently'",
  ]);
});

test('a task that was already done shows its note once', () => {
  const preflight = { done: true, note: 'Commit abc1234 has it.' };
  for (const message of [preflight.note, 'Nothing to do.']) {
    const lines = report(ended('already_done', 'preflight', { preflight }, message), look());
    expect(lines.filter((line) => line.includes(preflight.note))).toHaveLength(1);
  }
});

test("a coder's question is shown whole, wrapped to a narrow terminal", () => {
  const question = 'Should a week start on Monday, as ISO has it, or on Sunday, as the calendar page does?';
  const lines = report(ended('unresolved', 'needs_input', {}, question), look({ columns: 44 }));
  expect(lines.join(' ').replace(/ +/g, ' ')).toContain(`The coder asks: ${question}`);
  expect(lines.filter((line) => stringWidth(line) >= 44)).toEqual([]);
  expect(lines.at(-1)).toContain("gaffer retry r1 'your answer'");
});

test.each([
  ['a live run', run(), ['gaffer attach r1', 'gaffer stop r1']],
  ['a shipped branch', ended('shipped', 'verified'), ['gaffer diff r1', 'gaffer merge r1']],
  ['merged work', ended('shipped', 'verified', { deliver: 'merge', state: 'landed' }), ['gaffer diff r1']],
  [
    'a branch at a URL',
    ended('shipped', 'verified', { repo: "https://example.com/l'été" }),
    ['gaffer diff r1', "git pull 'https://example.com/l'\\''été' gaffer/parse-12"],
  ],
  ['a missed deadline', ended('timed_out', 'deadline', { diff: null }), ['gaffer retry r1 --timeout 120m']],
  ['a review of nothing', ended('rejected', 'no_changes', { mode: 'review', diff: null }), []],
  ['a busy target', ended('unresolved', 'target_busy'), ['gaffer merge r1']],
  ['discarded work', ended('unresolved', 'target_busy', { state: 'discarded' }), ['gaffer diff r1']],
  [
    'stale work',
    ended('shipped', 'verified', { next: ['gaffer', 'retry', 'r1'] }),
    ['gaffer diff r1', 'gaffer retry r1'],
  ],
  ["another host's live run", run({ elsewhere: true }), ['gaffer attach r1', 'gaffer stop r1']],
  ["another host's checkout", ended('stopped', 'requested', { elsewhere: true }), []],
  [
    "another host's run of a URL",
    ended('unresolved', 'conflict', { repo: 'https://example.com/app', elsewhere: true }),
    ['gaffer retry r1'],
  ],
  ['retained custody', ended('stopped', 'requested', { custody: 'retained' }), ['gaffer doctor']],
])('the next command suits %s', (_, subject, commands) => {
  expect(nextCommands(subject)).toEqual(commands);
});

test('a list lines up its columns, wide characters included', () => {
  expect(runTable([run({ id: '日本' }), ended('shipped', 'verified')], look())).toEqual([
    'RUN   TASK      REPO  STATUS   REASON    STARTED  TIME  COST   TITLE',
    '日本  PARSE-12  repo  coding   -         1m ago   1m    $0.42  Parse ISO weeks',
    'r1    PARSE-12  repo  shipped  verified  1m ago   50s   $0.42  Parse ISO weeks',
  ]);
});

test('a narrow list gives up other columns to keep the time, the cost and the title', () => {
  const task = { id: 'parse-iso-weeks-and-days-1627c9cc', title: 'Parse ISO weeks and days' };
  const runs = [ended('unresolved', 'needs_input', { id: 'mybs71z4lhbg', task, supersededBy: 'r2' })];
  expect(runTable(runs, look({ columns: 80 }))).toEqual([
    'RUN           TASK          STATUS               TIME  COST   TITLE',
    'mybs71z4lhbg  parse-iso-w…  unresolved, retried  50s   $0.42  Parse ISO weeks …',
  ]);
  expect(runTable(runs, look({ columns: 100 }))[0]).toMatch(/^RUN +TASK +STATUS +REASON +TIME/);
  expect(runTable(runs, look({ columns: Infinity }))[0]).toMatch(/REPO +STATUS +REASON +STARTED/);
});

test('a transcript has a heading for each source, and joins output that came in pieces', async () => {
  const coder = { source: 'coder, round 1', launch: 'a' };
  const tests = { source: 'check test, round 1', launch: 'b' };
  const entries = [
    { ...coder, type: 'session', session: { id: 's' } },
    { ...coder, type: 'text', text: 'Let me look.' },
    { ...coder, type: 'tool.started', name: 'Bash', input: 'cd src\nls' },
    { ...coder, type: 'tool.finished', failed: true, output: 'no such folder\n' },
    { ...coder, type: 'finished', end: { result: 'rate_limited', message: 'Try later.' } },
    { ...tests, type: 'output', text: '\u001b[32m3 pas' },
    { ...tests, type: 'output', text: 'sed' },
  ];
  let text = '';
  for await (const piece of transcriptText(entries, look())) text += piece;
  expect(text.split('\n')).toEqual([
    '── coder, round 1 ──',
    'Let me look.',
    '> Bash cd src',
    '  ls',
    '  failed',
    '  │ no such folder',
    'rate limited: Try later.',
    '',
    '── check test, round 1 ──',
    '3 passed',
    '',
  ]);
});

test.each([
  ['verified', '✓'],
  ['planned', '✓'],
  ['unchecked', '!'],
  ['tests_changed', '!'],
])('shipped work that is %s is marked %s', (reason, sign) => {
  expect(report(ended('shipped', reason), look())[0]).toBe(`${sign} shipped (${reason})`);
});

test('a merge tells once of a cause that left several tasks', () => {
  const left = ['Busy.', 'It conflicts.', 'Busy.'].map((message, n) => ({
    taskId: `T-${n}`,
    message,
    next: `do ${n}`,
  }));
  expect(mergeLines({ merged: [], left }, look()).map((line) => line.slice(2))).toEqual([
    'T-0, T-2 are left. Busy.',
    'do 0',
    'do 2',
    'T-1 is left. It conflicts.',
    'do 1',
  ]);
});
