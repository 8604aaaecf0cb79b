import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, ScheduleAlreadyRunning, type ScheduleOptions } from '@temporalio/client';
import { Runtime } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { messageOf } from '../domain/errors.js';
import { summary } from '../domain/pages/markdown.js';
import { type ReconcileInput, scheduleIdOf } from '../domain/upkeep.js';
import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import type { Home } from '../store/home.js';
import { inTime, workflowTaskTimeout } from '../temporal/timeouts.js';

const RETRY_MS = 10_000;

/** Runs go on without the Schedule, so a failure to make it is no reason for the worker to end. */
export async function ensureSchedule({ client, home }: Host, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return await inTime(client, () => scheduleReconciliation(client, home));
    } catch (error) {
      const message = messageOf((error as Error).cause ?? error);
      Runtime.instance().logger.warn('Reconciliation could not be scheduled', { message });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}

/** Creates the Schedule of a host's reconciliation, or brings it up to date. An operator's pause is respected. */
async function scheduleReconciliation(client: Client, home: Home): Promise<void> {
  const queue = await home.queue();
  const scheduleId = scheduleIdOf(queue);
  const wanted = {
    // For a host that is idle. A busy one's worker makes passes of its own in between.
    spec: { intervals: [{ every: '6h' }], jitter: '10m' },
    action: {
      type: 'startWorkflow',
      workflowType: 'reconcile',
      workflowId: scheduleId,
      taskQueue: WORKFLOW_QUEUE,
      args: [{ queue } satisfies ReconcileInput],
      // A pass that hangs would have all later ones skipped.
      workflowExecutionTimeout: '5m',
      workflowTaskTimeout,
      staticSummary: summary(`Reconciles the runs on ${home.host}`),
    },
    // Each pass looks at everything, so one that was missed need not be made up for.
    policies: { overlap: 'SKIP', catchupWindow: '1m' },
  } satisfies Partial<ScheduleOptions>;

  try {
    await client.schedule.create({ scheduleId, ...wanted });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    const schedule = client.schedule.getHandle(scheduleId);
    let paused = false;
    await schedule.update(({ state }) => {
      paused = state.paused;
      return { ...wanted, state };
    });
    // The host had a worker before, so this may be the end of an outage.
    if (!paused) await schedule.trigger('BUFFER_ONE');
  }
}
