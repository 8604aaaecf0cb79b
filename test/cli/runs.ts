// Runs and events for the tests of rendering.
import { painter } from '../../src/cli/render/look.js';

const START = Date.parse('2030-01-01T10:00:00Z');
export const at = (seconds) => new Date(START + seconds * 1000).toISOString();

export const look = (changes = {}) => ({
  paint: painter(false),
  columns: 100,
  now: START + 60_000,
  cwd: '/repo',
  ...changes,
});

export const check = (changes = {}) => ({
  name: 'test',
  command: 'npm test',
  severity: 'blocking',
  result: 'passed',
  exitCode: 0,
  error: null,
  counts: { passed: 3, failed: 0, errored: 0, skipped: 0 },
  failing: [],
  baseline: 'passed',
  log: '/home/runs/r1/test.log',
  earlierLogs: [],
  durationMs: 1000,
  ...changes,
});

export const failedCheck = (changes = {}) =>
  check({
    result: 'failed',
    exitCode: 1,
    counts: { passed: 2, failed: 1, errored: 0, skipped: 0 },
    failing: [{ name: 'leap years', message: 'expected 29' }],
    ...changes,
  });

export const finding = (changes = {}) => ({
  description: 'Week 53 is lost.',
  file: 'src/week.ts',
  severity: 'blocker',
  provenance: [{ reviewer_name: 'first' }],
  dismissed: false,
  dismissal_rationale: null,
  ...changes,
});

export const diff = { files: 2, insertions: 10, deletions: 1 };
export const usage = { inputTokens: 12_000, outputTokens: 300, costUsd: 0.42 };

export const run = (changes = {}) => ({
  id: 'r1',
  task: { id: 'PARSE-12', title: 'Parse ISO weeks' },
  mode: 'task',
  repo: '/repo',
  base: { ref: 'main', commit: 'a'.repeat(40) },
  phase: 'coding',
  round: 2,
  rounds: 3,
  startedAt: at(0),
  deadline: at(3600),
  deliver: 'branch',
  branch: 'gaffer/parse-12',
  commit: 'b'.repeat(40),
  diff,
  pullRequest: null,
  workspace: null,
  dir: '/home/runs/r1',
  preflight: null,
  checks: [],
  findings: [],
  usage,
  waiting: null,
  custody: 'held',
  warnings: [],
  outcome: null,
  settlement: null,
  ...changes,
});

export const ended = (status, reason, changes = {}, message = 'It ended.') =>
  run({ phase: 'ended', custody: 'released', outcome: { status, reason, message, at: at(50) }, ...changes });

export const phase = (seconds, phase, round) => ({ at: at(seconds), type: 'phase.started', phase, round });

const coder = (round) => ({ role: 'coder', name: 'coder', round, launch: `coder-${round}` });

/** A run whose first round failed its check, and whose coder is at work on the second. */
export const secondRound = [
  { at: at(0), type: 'run.started' },
  phase(0, 'preflight', 0),
  { at: at(0), type: 'command.started', purpose: 'baseline', name: 'test', round: 0, launch: 'baseline' },
  { at: at(2), type: 'baseline.finished', check: check() },
  phase(2, 'coding', 1),
  { at: at(2), type: 'agent.started', kind: 'claude', resumed: false, ...coder(1) },
  { at: at(9), type: 'agent.usage', usage, ...coder(1) },
  { at: at(30), type: 'agent.finished', result: 'completed', usage, ...coder(1) },
  { at: at(30), type: 'commit.created', round: 1, commit: 'b'.repeat(40), diff },
  phase(30, 'verifying', 1),
  { at: at(30), type: 'command.started', purpose: 'check', name: 'test', round: 1, launch: 'test-1' },
  { at: at(33), type: 'check.finished', round: 1, check: failedCheck() },
  phase(33, 'coding', 2),
  { at: at(33), type: 'agent.started', kind: 'claude', resumed: true, ...coder(2) },
];
