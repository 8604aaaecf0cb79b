import { GafferError, messageOf } from '../../domain/errors.js';
import { type Ending, isOutcome } from '../../domain/outcome.js';
import { holdsContest, notChosen } from '../../domain/rivals/rivals.js';
import { namesIn } from '../../files/records.js';
import { endLaunch, proveKeeper } from '../../process/custody.js';
import type { ProcessTable } from '../../process/table.js';
import { unmark } from '../../store/runs.js';
import { isUnwritable } from '../../store/spare-fence.js';
import { askWorker } from '../../store/start-requests.js';
import { awaitGovernance } from '../governance.js';
import { closeMerge } from '../landing/close.js';
import type { OpenRun } from '../open-run.js';
import { chooseFurthest } from '../rivals/record.js';
import { announce, isAnnouncement } from './announce.js';
import { fence } from './fence.js';
import { collectAgents, recordOutcome } from './outcome.js';
import { release, retain, saveLastRound } from './release.js';
import { stopUnrecorded } from './unwritable.js';

export interface EndOptions {
  /** When a process cannot be proved gone, throw and leave the run active, rather than end it with custody retained. */
  mustProve?: boolean;
  table?: ProcessTable;
}

/** What an ending may take, besides the grace of its processes. */
const BOUND_MS = 90_000;
/** How long the run's lock is waited for even when that time is up. */
const LOCK_MS = 2000;

/**
 * Ends a run: the one way that any run ends. Any number of processes may call it at once, and again after a crash at
 * any point. They all arrive at the same outcome, and it is announced once.
 */
export async function endRun(run: OpenRun, proposed: Ending, options: EndOptions = {}): Promise<void> {
  try {
    await end(run, proposed, options);
  } catch (error) {
    if (!isUnwritable(error) || proposed.status !== 'stopped' || run.folder.has('outcome')) throw error;
    const until = Date.now() + 2 * run.config.grace + BOUND_MS;
    throw await stopUnrecorded(run, proposed, error, () => endProcesses(run, until, options.table));
  }
}

async function end(run: OpenRun, proposed: Ending, { mustProve, table }: EndOptions): Promise<void> {
  if (run.folder.custody === 'released') return unmark(run.folder);
  const stillActive = (error: unknown) => {
    const state = run.folder.has('outcome') ? 'still holds its worktree' : 'is still active';
    throw new GafferError('unproven', `Run ${run.spec.id} ${state}. ${messageOf(error)}`, { cause: error });
  };
  if (mustProve) await Promise.all(launchesOf(run).map(async (dir) => proveKeeper(dir, table))).catch(stillActive);
  const fenced = await fence(run, proposed);
  if (holdsContest(run.spec)) await endRivals(run, fenced, proposed, { mustProve, table });
  const until = await boundOf(run);

  if (fenced.status !== 'stopped' && fenced.status !== 'timed_out' && !mustProve) {
    await awaitGovernance(run, AbortSignal.timeout(Math.max(0, until - Date.now())));
  }
  const gone = await endProcesses(run, until, table).then(
    () => true,
    (error) => {
      if (mustProve) stillActive(error);
      run.warn({ kind: 'custody_retained', message: messageOf(error) });
      return false;
    },
  );

  if (mustProve) await awaitLock(run, until).catch(stillActive);
  const whole = await run.locked(async () => {
    run.record({ type: 'run.started' });
    const read = await run.succeeds('output_unread', "An agent's output could not be read", () => collectAgents(run));
    const saved =
      gone && (await run.succeeds('work_unsaved', 'The work is still in its worktree', () => saveLastRound(run)));
    await recordOutcome(run, finalOf(fenced, proposed));
    await closeMerge(run);
    return read && saved;
  });
  const announced = await announce(run, table);
  await run.locked(() => (whole && announced ? release(run) : retain(run)));
}

/** The first reason stands, unless the workflow has already told of another, or a stop had to be forced. */
const finalOf = (fenced: Ending, proposed: Ending): Ending =>
  isOutcome(proposed) || (fenced.reason === 'requested' && proposed.reason === 'forced') ? proposed : fenced;

/** A contest ends after all its rivals, and with one of them chosen to stand for the task. */
async function endRivals(run: OpenRun, fenced: Ending, proposed: Ending, options: EndOptions): Promise<void> {
  // An enlistment that has begun holds the lock, and none begins behind the fence.
  if (!run.stored('enlisted')) await run.locked(async () => {});
  const choice = run.folder.read('choice');
  const endings = run.rivals().map(async (rival) => {
    if (rival.folder.custody === 'released') return;
    const hasLost = choice && choice.runId !== rival.spec.id;
    await endRun(rival, hasLost ? notChosen(choice.reason) : finalOf(fenced, proposed), options);
    await askWorker(rival.folder);
  });
  await Promise.allSettled(endings);
  await Promise.all(endings);
  if (!choice) await chooseFurthest(run);
}

/** The ending's own deadline. It starts when this host first begins the ending, and retries share it. */
function boundOf(run: OpenRun): Promise<number> | number {
  const fromNow = () => Date.now() + 2 * run.config.grace + BOUND_MS;
  return run.folder.custody === 'retained' ? fromNow() : run.once('ending-bound', fromNow);
}

/** A frozen worker may hold the run's lock for ever, and could still move a ref when it wakes. */
async function awaitLock(run: OpenRun, until: number): Promise<void> {
  const late = AbortSignal.timeout(Math.max(LOCK_MS, until - Date.now()));
  await run
    .locked(async () => {}, late)
    .catch((error) => {
      if (!late.aborted) throw error;
      throw new Error(
        'Another process is still at work in its worktree. If the worker is stuck, run "gaffer down" first.',
      );
    });
}

const launchesOf = (run: OpenRun): string[] =>
  namesIn(run.folder.path('launches')).flatMap((key) => (isAnnouncement(key) ? [] : run.launchDir(key)));

/** The fence is up, so a launch that is not claimed by now will start nothing. */
async function endProcesses(run: OpenRun, until: number, table?: ProcessTable): Promise<void> {
  const endings = launchesOf(run).map((dir) => endLaunch(dir, { until, table }));
  await Promise.allSettled(endings);
  await Promise.all(endings);
}
