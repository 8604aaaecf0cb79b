import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type CheckRun, describeResult } from '../../domain/check.js';
import { type Ending, ending } from '../../domain/outcome.js';
import type { Worktree } from '../../git/worktree.js';
import type { OpenRun } from '../open-run.js';
import { logTail, runCommand } from './command.js';

/** Copies the configured files, such as .env, from the user's checkout. */
export async function copyInto(run: OpenRun, worktree: Worktree): Promise<void> {
  for (const path of run.config.copy) {
    const [from, to] = [join(run.spec.checkout, path), join(worktree.dir, path)];
    if (!existsSync(from)) {
      run.warn({ kind: 'copy_missing', message: `"${path}" is listed in copy, but is not in the checkout.` });
      continue;
    }
    // The commit may hold a link by this name, which a copy must not write through.
    await rm(to, { recursive: true, force: true });
    await cp(from, to, { recursive: true, dereference: true });
  }
}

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
