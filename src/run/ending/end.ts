import { GafferError, messageOf } from '../../domain/errors.js';
import type { Ending } from '../../domain/outcome.js';
import { namesIn } from '../../files/records.js';
import { awaitExit, endLaunch } from '../../process/custody.js';
import type { ProcessTable } from '../../process/table.js';
import { unmark } from '../../store/runs.js';
import { awaitGovernance } from '../governance.js';
import { startHook, warnIfFailed } from '../hooks.js';
import type { OpenRun } from '../open-run.js';
import { fence } from './fence.js';
import { recordOutcome } from './outcome.js';
import { release, retain, saveLastRound } from './release.js';
import { writeReports } from './reports.js';

export interface EndOptions {
  /** When a process cannot be proved gone, throw and leave the run active, rather than end it with custody retained. */
  mustProve?: boolean;
  table?: ProcessTable;
}

const ANNOUNCEMENT = 'on_outcome';

/** What an ending may take, besides the grace of its processes. */
const BOUND_MS = 90_000;

/**
 * Ends a run: the one way that any run ends. Any number of processes may call it at once, and again after a crash at
 * any point. They all arrive at the same outcome, and it is announced once.
 */
export async function endRun(run: OpenRun, proposed: Ending, { mustProve, table }: EndOptions = {}): Promise<void> {
  if (run.folder.custody === 'released') return unmark(run.folder);
  const fenced = await fence(run, proposed);
  const until = await boundOf(run);

  if (fenced.status !== 'stopped' && fenced.status !== 'timed_out' && !mustProve) {
    await awaitGovernance(run, AbortSignal.timeout(Math.max(0, until - Date.now())));
  }
  const gone = await endProcesses(run, until, table).then(
    () => true,
    (error) => {
      if (mustProve) throw new GafferError('unproven', `Run ${run.spec.id} is still active. ${messageOf(error)}`);
      run.warn({ kind: 'custody_retained', message: messageOf(error) });
      return false;
    },
  );

  const saved = await run.locked(async () => {
    const saved =
      gone && (await run.attempt('work_unsaved', 'The work is still in its worktree', () => saveLastRound(run)));
    // A stop that had to be forced says so.
    await recordOutcome(run, fenced.reason === 'requested' && proposed.reason === 'forced' ? proposed : fenced);
    return saved;
  });
  const announced = await announce(run, table);
  await run.locked(() => (saved && announced ? release(run) : retain(run)));
}

/** The ending's own deadline. It starts when this host first begins the ending, and retries share it. */
function boundOf(run: OpenRun): Promise<number> | number {
  const fromNow = () => Date.now() + 2 * run.config.grace + BOUND_MS;
  return run.folder.custody === 'retained' ? fromNow() : run.once('ending-bound', fromNow);
}

/** The fence is up, so a launch that is not claimed by now will start nothing. */
async function endProcesses(run: OpenRun, until: number, table?: ProcessTable): Promise<void> {
  const keys = namesIn(run.folder.path('launches')).filter((key) => key !== ANNOUNCEMENT);
  const endings = keys.map((key) => endLaunch(run.launchDir(key), { until, table }));
  await Promise.allSettled(endings);
  await Promise.all(endings);
}

/** False when the hook's processes cannot be proved gone. */
async function announce(run: OpenRun, table?: ProcessTable): Promise<boolean> {
  const { on_outcome: command } = run.config;
  if (!command) return true;
  await run.locked(() => writeReports(run));
  await startHook(run, ANNOUNCEMENT, command, run.folder.view());
  return run.attempt('custody_retained', 'The on_outcome command may still be running', async () =>
    warnIfFailed(run, ANNOUNCEMENT, 'on_outcome', await awaitExit(run.launchDir(ANNOUNCEMENT), { table })),
  );
}
