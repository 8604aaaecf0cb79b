import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../domain/limits.js';
import { keepFirst } from '../files/records.js';
import { type Exit, isClaimed, launch, launchFiles } from '../process/launch.js';
import { describeExit } from '../process/records.js';
import { bash } from './launches.js';
import type { OpenRun } from './open-run.js';

const TIMEOUT_MS = 60_000;

/**
 * Starts one of the user's commands with a JSON document on its stdin, unless it was ever started. It runs in the
 * user's checkout, since a script in a worktree would be the coder's to change.
 */
export async function startHook(run: OpenRun, key: string, command: string, input: unknown, fence?: string) {
  const dir = run.launchDir(key);
  if (isClaimed(dir)) return;
  const { id, task, checkout } = run.spec;
  const stdin = join(dir, 'input.json');
  await keepFirst(stdin, input);
  await launch(dir, {
    argv: bash(command),
    cwd: existsSync(checkout) ? checkout : run.folder.dir,
    env: { ...run.env, GAFFER_RUN_ID: id, GAFFER_TASK_ID: task.id },
    stdin,
    joinOutput: true,
    deadline: Number.MAX_SAFE_INTEGER,
    timeoutMs: TIMEOUT_MS,
    graceMs: run.config.grace,
    outputLimit: LIMITS.outputBytes,
    fence,
  });
}

/** A hook's failure is never the run's. */
export function warnIfFailed(run: OpenRun, key: string, name: 'on_outcome' | 'governance', exit: Exit): void {
  if (exit.kind === 'exited' && exit.code === 0) return;
  const log = launchFiles(run.launchDir(key)).stdout;
  run.warn({ kind: `${name}_failed`, message: `The ${name} command ${describeExit(exit)}. Its log is ${log}` });
}
