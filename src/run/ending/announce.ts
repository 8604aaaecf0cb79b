import { MOST_LOSSES } from '../../domain/recovery.js';
import { awaitExit } from '../../process/custody.js';
import { isClaimed } from '../../process/launch.js';
import type { ProcessTable } from '../../process/table.js';
import { startHook, warnIfFailed } from '../hooks.js';
import type { OpenRun } from '../open-run.js';
import { writeReports } from './reports.js';

/** The key of the hook's launch. There is no second generation, so the hook never starts twice. */
export const ANNOUNCEMENT = 'on_outcome';

/** Sees the `on_outcome` command out. False when its processes cannot be proved gone. */
export async function announce(run: OpenRun, table?: ProcessTable): Promise<boolean> {
  const { on_outcome: command } = run.config;
  if (!command) return true;
  const dir = run.launchDir(ANNOUNCEMENT);
  if (!isClaimed(dir)) {
    await run.locked(() => writeReports(run));
    await run.succeeds('on_outcome_failed', 'The on_outcome command could not start', () => start(run, command));
    if (!isClaimed(dir)) return true;
  }
  return run.succeeds('custody_retained', 'The on_outcome command may still be running', async () =>
    warnIfFailed(run, ANNOUNCEMENT, 'on_outcome', await awaitExit(dir, { table })),
  );
}

/** A keeper that died before its claim has started nothing, so another may try. */
function start(run: OpenRun, command: string, tries = MOST_LOSSES): Promise<void> {
  const started = startHook(run, ANNOUNCEMENT, command, run.folder.view());
  return tries > 1 ? started.catch(() => start(run, command, tries - 1)) : started;
}
