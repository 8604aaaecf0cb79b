import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../domain/limits.js';
import { MOST_LOSSES } from '../domain/recovery.js';
import type { Source } from '../domain/spec.js';
import { keepFirst } from '../files/records.js';
import type { Env } from '../git/git.js';
import { type Exit, isClaimed, launch, launchFiles } from '../process/launch.js';
import { describeExit } from '../process/records.js';
import { shownAs } from '../store/contest.js';
import { bash } from './launches.js';
import type { OpenRun } from './open-run.js';

const TIMEOUT_MS = 60_000;

export interface Hook {
  argv: string[];
  /** Goes to its stdin, as JSON. */
  input: unknown;
  env: Env;
  fence?: string;
}

/**
 * Starts one of the user's commands in the launch `dir`, unless it was ever started. It runs in the user's checkout,
 * since a script in a worktree would be the coder's to change.
 */
export async function launchHook(dir: string, { checkout, config }: Source, { input, ...hook }: Hook): Promise<void> {
  if (isClaimed(dir)) return;
  const stdin = join(dir, 'input.json');
  await keepFirst(stdin, input);
  await launch(dir, {
    ...hook,
    // Failing that, in the folder of its run or board.
    cwd: existsSync(checkout) ? checkout : join(dir, '../..'),
    stdin,
    joinOutput: true,
    deadline: Number.MAX_SAFE_INTEGER,
    timeoutMs: TIMEOUT_MS,
    graceMs: config.grace,
    outputLimit: LIMITS.outputBytes,
  });
}

export function startHook(run: OpenRun, key: string, command: string, input: unknown, fence?: string): Promise<void> {
  return launchHook(run.launchDir(key), run.spec, { argv: bash(command), input, env: hookEnvOf(run), fence });
}

export const hookEnvOf = ({ env, spec, folder }: OpenRun): Env => ({
  ...env,
  GAFFER_RUN_ID: shownAs(folder).id,
  GAFFER_TASK_ID: spec.task.id,
});

/** A keeper that died before its claim has started nothing, so another may try. */
export const persistently = (start: () => Promise<void>, tries = MOST_LOSSES): Promise<void> =>
  tries > 1 ? start().catch(() => persistently(start, tries - 1)) : start();

/** A hook's failure is never the run's. */
export function warnIfFailed(
  run: OpenRun,
  key: string,
  name: 'on_outcome' | 'notify' | 'governance',
  exit: Exit,
): void {
  if (exit.kind === 'exited' && exit.code === 0) return;
  const log = launchFiles(run.launchDir(key)).stdout;
  run.warn({ kind: `${name}_failed`, message: `The ${name} command ${describeExit(exit)}. Its log is ${log}` });
}
