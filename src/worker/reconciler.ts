import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { writeBack } from '../board/write-back.js';
import { messageOf } from '../domain/errors.js';
import { scheduleIdOf } from '../domain/upkeep.js';
import { ifPresent } from '../files/records.js';
import { activeBoards } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import { unreleasedRuns } from '../store/runs.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { inTime } from '../temporal/timeouts.js';
import { reconcile } from '../upkeep/reconcile.js';

const EVERY_MS = 60_000;

/** Origin and GitHub are asked less often. */
const PASSES_PER_ONLINE = 5;

/** The workflow of a run that has just ended may still need waking. */
const AFTER_WORK_MS = 5 * EVERY_MS;

/** A pass that hangs is left to itself after this long, so that later ones are still made. */
const LONGEST_PASS_MS = 4 * EVERY_MS;

/**
 * Reconciles once a minute while the host has work, until `signal` is aborted. A workflow for each of these passes
 * would crowd the runs out of the UI, and Temporal Cloud would charge for it.
 */
export async function reconcileWhileBusy(host: Host, signal: AbortSignal): Promise<void> {
  const { logger } = Runtime.instance();
  const pause = (ms: number) => sleep(ms, undefined, { signal, ref: false }).catch(() => {});
  let passes = 0;
  for (await pause(EVERY_MS); !signal.aborted; await pause(EVERY_MS)) {
    const online = passes++ % PASSES_PER_ONLINE === 0;
    const pass = Promise.all([reconcileIfDue(host, signal), markLanded(host, online, signal)]).catch((error) => {
      if (!signal.aborted) logger.warn('A reconciliation pass failed', { message: messageOf(error) });
    });
    await Promise.race([pass, pause(LONGEST_PASS_MS)]);
  }
}

async function reconcileIfDue({ home, client, server }: Host, signal: AbortSignal): Promise<void> {
  if (!isBusy(home)) return;
  const schedule = client.schedule.getHandle(scheduleIdOf(await home.queue()));
  const described = await inTime(client, () => schedule.describe()).catch(() => undefined);
  if (described?.state.paused) return;
  const { done, unproven } = await reconcile(
    home,
    runWorkflows(server, async () => client),
    signal,
  );
  const { logger } = Runtime.instance();
  for (const { run, message } of done) logger.info(message, { run });
  for (const { run, message } of unproven) logger.warn(message, { run });
}

/** A pull request is merged, or a person merges a branch, when the host has long been idle. */
async function markLanded({ home, env }: Host, online: boolean, signal: AbortSignal): Promise<void> {
  for (const { run, message } of await writeBack(home, env, { online, signal })) {
    Runtime.instance().logger.info(message, { run });
  }
}

function isBusy(home: Home): boolean {
  const lastChange = ifPresent(() => statSync(home.path('unreleased')).mtimeMs) ?? 0;
  return Date.now() - lastChange < AFTER_WORK_MS || unreleasedRuns(home).length > 0 || activeBoards(home).length > 0;
}
