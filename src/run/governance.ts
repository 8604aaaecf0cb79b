import { keepFirst, namesIn } from '../files/records.js';
import { awaitExit } from '../process/custody.js';
import { readExit } from '../process/launch.js';
import { startHook, warnIfFailed } from './hooks.js';
import type { OpenRun } from './open-run.js';

const PREFIX = 'governance.';

/** Saves a candidate's governance task and hands it to the configured command, without waiting for that. */
export async function submitGovernance(run: OpenRun, commit: string): Promise<void> {
  const { governance } = run.config;
  if (!governance) return;
  const { policy, command } = governance;
  const task = { type: 'gitreins.check', phase: 'post-commit', commit, policy, task: run.spec.task.id };
  await keepFirst(run.folder.path('governance', `${commit}.json`), task);
  if (!command) return;
  run.assertOpen();
  await run.succeeds('governance_failed', 'The governance command could not start', () =>
    startHook(run, PREFIX + commit, command, task, run.folder.file('ending')),
  );
}

const submissions = (run: OpenRun): string[] =>
  namesIn(run.folder.path('launches')).filter((key) => key.startsWith(PREFIX));

/** Lets the commands that are still running finish, until `signal` is aborted. */
export async function awaitGovernance(run: OpenRun, signal: AbortSignal): Promise<void> {
  await Promise.allSettled(submissions(run).map((key) => awaitExit(run.launchDir(key), { signal })));
}

export function collectGovernance(run: OpenRun): void {
  for (const key of submissions(run)) {
    const exit = readExit(run.launchDir(key));
    if (exit) warnIfFailed(run, key, 'governance', exit);
  }
}
