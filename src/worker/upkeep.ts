import { setTimeout as sleep } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { messageOf } from '../domain/errors.js';
import { activeBoards } from '../run/board/folder.js';
import { unreleasedRuns } from '../store/runs.js';
import { scheduleReconciliation } from './schedule.js';

const CALL_MS = 15_000;
const RETRY_MS = 10_000;

/** What a worker does once, as it starts. */
export async function startUpkeep(host: Host, identity: string, signal: AbortSignal): Promise<void> {
  await releaseAbandonedActivities(host, identity);
  await ensureSchedule(host, signal);
}

/** Runs go on without the Schedule, so a failure to make it is no reason for the worker to end. */
async function ensureSchedule({ client, home }: Host, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return await client.withDeadline(Date.now() + CALL_MS, () => scheduleReconciliation(client, home));
    } catch (error) {
      const message = messageOf((error as Error).cause ?? error);
      Runtime.instance().logger.warn('Reconciliation could not be scheduled', { message });
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}

/**
 * A home has one worker, so an activity of its runs that another worker has started was abandoned. Failing it has it
 * retried at once, where Temporal would wait for its heartbeat to time out.
 */
async function releaseAbandonedActivities({ home, client, server }: Host, identity: string): Promise<void> {
  await Promise.allSettled(
    [...unreleasedRuns(home), ...activeBoards(home)].map(async ({ spec }) => {
      if (spec.server !== server) return;
      const { workflowId } = spec;
      const { raw } = await client.workflow.getHandle(workflowId).describe();
      for (const { activityId, lastWorkerIdentity, lastStartedTime } of raw.pendingActivities ?? []) {
        if (!activityId || !lastStartedTime || lastWorkerIdentity === identity) continue;
        await client.activity.fail({ workflowId, activityId }, new Error('Its worker has gone.'));
      }
    }),
  );
}
