import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { messageOf } from '../domain/errors.js';
import { HOST_TIMEOUT_MS } from '../domain/failover.js';
import { type Ending, MOVED } from '../domain/outcome.js';
import { ifReadable } from '../files/records.js';
import { changes } from '../files/watch.js';
import { guidanceOf } from '../run/agent/briefing.js';
import { runningCoder } from '../run/agent/steer.js';
import { endRun } from '../run/ending/end.js';
import { forgetContact, noteContact } from '../run/failover/contact.js';
import { holdsLease, pushCheckpoint } from '../run/failover/lease.js';
import { takeSnapshot } from '../run/failover/progress.js';
import { OpenRun } from '../run/open-run.js';
import type { RunFolder } from '../store/run-folder.js';
import { unreleasedRuns } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';
import { endingInAbsence } from '../temporal/failover.js';
import { inTime } from '../temporal/timeouts.js';

const NEW_RUNS_MS = 5000;
const STEERS_MS = 2000;
/** These two are the longest pauses. A short `host_timeout` shortens them. */
const ASK_MS = 30_000;
const SNAPSHOT_MS = 180_000;

/**
 * Looks after each run that has a lease, until `signal` is aborted. This is no activity, since it matters most while
 * Temporal is out of reach.
 */
export async function tendLeases(host: Host, signal: AbortSignal): Promise<void> {
  // Each run adds listeners.
  setMaxListeners(0, signal);
  const known = new Set<string>();
  try {
    for await (const _ of changes(host.home.path('unreleased'), { signal, everyMs: NEW_RUNS_MS })) {
      const runs = unreleasedRuns(host.home);
      const ids = new Set(runs.map(({ id }) => id));
      for (const id of known) if (!ids.has(id)) known.delete(id);
      for (const run of runs.filter((run) => !known.has(run.id) && ifReadable(() => isAdmitted(run)))) {
        known.add(run.id);
        if (run.spec.lease && run.spec.server === host.server) void tend(host, run, signal);
      }
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Temporal and the remote are each asked in a loop of its own, so that neither's silence hides the other's answer. */
async function tend({ client }: Host, folder: RunFolder, signal: AbortSignal): Promise<void> {
  const third = (folder.spec.config.host_timeout ?? HOST_TIMEOUT_MS) / 3;
  const askMs = Math.min(ASK_MS, third);

  const note = (error: unknown) =>
    Runtime.instance().logger.debug('A lease could not be renewed', { run: folder.id, message: messageOf(error) });

  async function every(ms: number, look: (run: OpenRun) => Promise<Ending | undefined>) {
    while (!signal.aborted && folder.has('spec') && !folder.has('ending')) {
      try {
        const ending = await look(new OpenRun(folder, signal));
        if (ending) return await endRun(new OpenRun(folder), ending);
      } catch (error) {
        note(error);
      }
      await sleep(ms, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  const inAbsence = () => inTime(client, () => endingInAbsence(client, folder));

  async function askTemporal() {
    const askedAt = Date.now();
    const ending = await inAbsence();
    if (!ending) noteContact(folder.id, askedAt);
    return ending;
  }

  /** A person's retry takes the ref too, and by then the workflow has ended this run. */
  const withoutRef = async () => (await inAbsence().catch(() => undefined)) ?? MOVED;

  let [askedAt, snappedAt, steers] = [Date.now(), Date.now(), 0];
  async function askRemote(run: OpenRun) {
    const heard = guidanceOf(folder).length;
    const isDue = Date.now() - snappedAt >= Math.min(SNAPSHOT_MS, third);
    if (runningCoder(run) && (isDue || heard > steers)) {
      await takeSnapshot(run);
      if (!(await pushCheckpoint(run))) return withoutRef();
      [snappedAt, steers] = [Date.now(), heard];
    }
    if (Date.now() - askedAt < askMs) return undefined;
    askedAt = Date.now();
    return (await holdsLease(run)) ? undefined : withoutRef();
  }

  await Promise.all([every(askMs, askTemporal), every(STEERS_MS, askRemote)]);
  forgetContact(folder.id);
  try {
    // A phase may have found the ref taken, and no workflow comes back to end such a run.
    if (folder.hasMoved) await endRun(new OpenRun(folder), await withoutRef());
  } catch (error) {
    note(error);
  }
}
