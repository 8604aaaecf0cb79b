import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { messageOf } from '../domain/errors.js';
import { type ReconcileInput, scheduleIdOf } from '../domain/upkeep.js';
import type { Home } from '../store/home.js';
import { keepSchedule } from '../temporal/schedule.js';
import { rescheduleWatches } from '../temporal/watch-schedule.js';

const RETRY_MS = 10_000;

/** Runs go on without the Schedules, so a failure to make them is no reason for the worker to end. */
export async function ensureSchedule({ client, home, server }: Host, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      await scheduleReconciliation(client, home);
      return await rescheduleWatches(client, home, server);
    } catch (error) {
      const message = messageOf((error as Error).cause ?? error);
      Runtime.instance().logger.warn('Reconciliation or a watch could not be scheduled', { message });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}

async function scheduleReconciliation(client: Client, home: Home): Promise<void> {
  const queue = await home.queue();
  await keepSchedule(client, {
    scheduleId: scheduleIdOf(queue),
    // For a host that is idle. A busy one's worker makes passes of its own in between.
    spec: { intervals: [{ every: '6h' }], jitter: '10m' },
    workflowType: 'reconcile',
    input: { queue } satisfies ReconcileInput,
    timeout: '5m',
    summary: `Reconciles the runs on ${home.host}`,
    startNow: false,
  });
}
