import { type CheckRun, describeResult } from '../../domain/check.js';
import { type Ending, ending } from '../../domain/outcome.js';
import type { Worktree } from '../../git/worktree.js';
import type { OpenRun } from '../open-run.js';
import { logTail, runCommand } from './command.js';

/** Runs the set-up in a worktree. Answers with its failure, in the form of a blocking check. */
export async function setUp(
  run: OpenRun,
  worktree: Worktree,
  at: { variant: 'coder' | 'check'; round: number; commit: string },
): Promise<CheckRun | undefined> {
  const { setup: command } = run.config;
  if (!command) return undefined;
  const request = { ...at, purpose: 'setup', name: 'setup', command, cwd: worktree.dir } as const;
  const { result, log, durationMs } = await runCommand(run, request);
  if (result.result === 'passed') return undefined;
  const nothingKnown = { counts: null, failing: [], baseline: null, earlierLogs: [] };
  return { ...result, ...nothingKnown, name: 'setup', command, severity: 'blocking', log, durationMs };
}

export const setupFailed = (setup: CheckRun): Ending =>
  ending(
    'errored',
    'setup_failed',
    `The set-up "${setup.command}" ${describeResult(setup)}. Its log is ${setup.log}\n${logTail(setup.log, 1000)}`.trim(),
  );
