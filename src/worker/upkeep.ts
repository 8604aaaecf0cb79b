import type { Host } from '../activities/types.js';
import { unreleasedRuns } from '../store/runs.js';

/** What a worker does once, as it starts. */
export async function startUpkeep(host: Host, identity: string): Promise<void> {
  await releaseAbandonedActivities(host, identity);
}

/**
 * A home has one worker, so an activity of its runs that another worker has started was abandoned. Failing it has it
 * retried at once, where Temporal would wait for its heartbeat to time out.
 */
async function releaseAbandonedActivities({ home, client, server }: Host, identity: string): Promise<void> {
  await Promise.allSettled(
    unreleasedRuns(home).map(async ({ spec }) => {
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
