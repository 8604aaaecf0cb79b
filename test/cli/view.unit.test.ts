import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { eventLine } from '../../src/cli/render/event-line.js';
import { activityOf, liveView } from '../../src/cli/render/live.js';
import { painter } from '../../src/cli/render/look.js';
import { timeline } from '../../src/cli/render/timeline.js';
import { at, failedCheck, finding, look, phase, run, secondRound } from './runs.js';

const live = (changes = {}) => ({
  run: run(),
  events: secondRound,
  activity: new Map([
    ['coder-1', 'an old tool call'],
    ['coder-2', 'Bash npm test'],
  ]),
  hint: 'Ctrl-C stops the run',
  ...changes,
});

const endedAs = (status, reason) => ({ at: at(41), type: 'run.ended', outcome: { status, reason } });

test('the live view ticks off each round, and shows what the coder is doing, the time left and the cost', () => {
  expect(liveView(live(), look(), 40)).toEqual([
    '  ✓ Preflight    2.0s  test on the base: passed (3/3 tests)',
    'Round 1',
    '  ✓ Coding        28s  2 files, +10 -1',
    '  ✗ Checks       3.0s  test: failed with exit 1 (1 of 3 failed)',
    'Round 2',
    '  ⠋ Coding        27s  coder (claude, resumed)',
    '                       └ Bash npm test',
    '  · Checks',
    '  · Review',
    '  · Delivery',
    '',
    '  59m left · $0.42 · round 2 of 3 · 12K tokens · Ctrl-C stops the run',
  ]);
});

test('a waiting run says why and until when', () => {
  const waiting = { reason: 'rate_limit', message: 'claude is rate-limited', until: at(360) };
  const view = liveView(live({ run: run({ waiting }) }), look(), 40).join('\n');
  expect(view).toMatch(/Waiting: claude is rate-limited · until \d\d:\d\d:00 \(5m\)/);
});

test('a frame fits any terminal', () => {
  const activity = new Map([['coder-2', '日本語 🎉 '.repeat(40)]]);
  fc.assert(
    fc.property(fc.integer({ min: 4, max: 130 }), fc.integer({ min: 2, max: 20 }), (columns, rows) => {
      const lines = liveView(live({ activity }), look({ columns, paint: painter(true) }), rows);
      expect(lines.length).toBeLessThan(rows);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThan(columns);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a short terminal keeps the present', () => {
  expect(liveView(live(), look({ columns: 40 }), 5)).toEqual([
    '  ⠋ Coding        27s',
    '    coder (claude, resumed)',
    '    └ Bash npm test',
    expect.stringContaining('59m left · $0.42'),
  ]);
});

test('a review that blocks is crossed, with its blocker', () => {
  const events = [
    phase(0, 'judging', 1),
    { at: at(1), type: 'review.finished', round: 1, reviewer: 'first', findings: 2, blockers: 1 },
    { at: at(1), type: 'verdict.reached', round: 1, ship: false, findings: [finding({ severity: 'nit' }), finding()] },
    phase(1, 'coding', 2),
  ];
  expect(timeline(events, look()).slice(1, 3)).toEqual([
    '  ✗ Review       1.0s  first: 2 findings, 1 blocking',
    '                       blocker: Week 53 is lost.',
  ]);
});

test('a round that goes back says why, without the advice that is for a run that has ended', () => {
  const message = 'It loses a test of src/week.ts. Or approve it: gaffer accept r1';
  const finished = { at: at(1), type: 'round.finished', round: 1, checks: [], message };
  const said = 'sent back to the coder: It loses a test of src/week.ts.';
  const events = [phase(0, 'verifying', 1), finished, phase(1, 'coding', 2)];
  expect(timeline(events, look()).slice(2, 4)).toEqual([`  ${said}`, 'Round 2']);
  expect(eventLine(finished).slice(9)).toBe(said);
  expect(eventLine({ ...finished, message: undefined })).toBeUndefined();
});

test('a failed advisory check marks its step with a warning, and does not cross it', () => {
  const check = failedCheck({ severity: 'advisory' });
  const events = [phase(0, 'verifying', 1), { at: at(1), type: 'check.finished', check }, phase(1, 'judging', 1)];
  expect(timeline(events, look())[1]).toContain('! Checks');
});

test.each([
  ['stopped', 'requested', '! Coding'],
  ['timed_out', 'deadline', '✗ Coding'],
])('the step in which a run was %s is not ticked', (status, reason, expected) => {
  const events = [...secondRound, phase(40, 'ending', 2), endedAs(status, reason)];
  expect(timeline(events, look()).at(-1)).toContain(`${expected}       7.0s`);
});

test('a log gets one timed line for each event that matters', () => {
  const lines = [...secondRound, endedAs('stopped', 'requested')].flatMap((event) => eventLine(event) || []);
  expect(lines.map((line) => line.replace(/^\d\d:\d\d:\d\d /, ''))).toEqual([
    'preflight',
    'check test on the base: passed (3/3 tests)',
    'round 1: coding',
    'coder started (claude)',
    'coder completed · $0.42 · 12K tokens',
    'commit bbbbbbb: 2 files, +10 -1',
    'round 1: verifying',
    'check test: failed with exit 1 (1 of 3 failed)',
    'round 2: coding',
    'coder resumed (claude)',
    'ended: stopped (requested)',
  ]);
});

test('what a process is doing is the last line that it printed', () => {
  expect(activityOf({ type: 'output', text: 'first\n10%\r20%\n\n' })).toBe('20%');
  expect(activityOf({ type: 'output', text: '\n' })).toBeUndefined();
});
