import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowExecutionDescription } from '@temporalio/client';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { untilTick } from '../files/watch.js';
import { LOCAL } from '../service/options.js';
import { readServer } from '../service/server-record.js';
import { activeBoards } from '../store/board-folder.js';
import { unreleasedRuns } from '../store/runs.js';

const LOOK_MS = 1000;
/** By then a task that was waiting at the first look has been taken or dropped. */
const AGAIN_MS = 20_000;

const keyOf = (runId: unknown, activityId: string, attempt: unknown) => `${runId} ${activityId} ${attempt}`;

/** The activity attempts that are running in this process. */
export class RunningActivities {
  readonly #keys = new Set<string>();

  readonly interceptor: ActivityInterceptorsFactory = ({ info }) => ({
    inbound: {
      execute: (input, next) => {
        const key = keyOf(info.workflowExecution?.runId, info.activityId, info.attempt);
        this.#keys.add(key);
        return next(input).finally(() => this.#keys.delete(key));
      },
    },
  });

  has(...attempt: Parameters<typeof keyOf>): boolean {
    return this.#keys.has(keyOf(...attempt));
  }
}

/**
 * An activity is abandoned when its worker dies, and when Temporal dies with the activity's task or result on the way.
 * So this looks as the worker starts, and whenever the embedded Temporal has been replaced, and once more after each,
 * until `signal` is aborted.
 */
export async function retryAbandonedActivities(
  host: Host,
  running: RunningActivities,
  signal: AbortSignal,
): Promise<void> {
  let known = readyServer(host);
  let againAt = Date.now() + AGAIN_MS;
  await retryAbandoned(host, running);
  while (!signal.aborted) {
    const current = readyServer(host);
    const isReplaced = current !== undefined && current !== known;
    if (isReplaced || Date.now() > againAt) {
      known = current ?? known;
      againAt = Date.now() + (isReplaced ? AGAIN_MS : Number.POSITIVE_INFINITY);
      await retryAbandoned(host, running);
    }
    await sleep(untilTick(LOOK_MS), undefined, { signal }).catch(() => {});
  }
}

function readyServer({ home, server }: Host): number | undefined {
  if (server !== LOCAL) return undefined;
  try {
    const record = readServer(home.dir);
    return record?.ready ? record.identity.pid : undefined;
  } catch {
    // An unreadable record is for commands to report, and no reason for the worker to end.
    return undefined;
  }
}

/**
 * A home has one worker, so an activity that has started and does not run here runs nowhere. Failing it has it retried
 * at once, where Temporal would wait for its heartbeat to time out. One that was merely on its way is reattached.
 */
async function retryAbandoned({ home, client, server }: Host, running: RunningActivities): Promise<void> {
  await Promise.allSettled(
    [...unreleasedRuns(home), ...activeBoards(home)].map(async ({ spec }) => {
      if (spec.server !== server) return;
      const { workflowId } = spec;
      const { runId, raw } = await client.workflow.getHandle(workflowId).describe();
      await Promise.allSettled(
        (raw.pendingActivities ?? []).map(async (activity) => {
          const { activityId, attempt, lastStartedTime } = activity;
          if (wasDropped(activity)) {
            const { namespace } = client.options;
            await client.workflowService.resetActivity({ namespace, execution: { workflowId, runId }, id: activityId });
          }
          if (!activityId || !lastStartedTime || running.has(runId, activityId, attempt)) return;
          await client.activity.fail({ workflowId, runId, activityId }, new Error('No worker is running it.'));
        }),
      );
    }),
  );
}

type Pending = NonNullable<WorkflowExecutionDescription['raw']['pendingActivities']>[number];

/** Temporal drops a task that nobody takes in time. After a Reset no timeout follows, so its workflow would wait for ever. */
function wasDropped({ lastStartedTime, scheduledTime, activityOptions }: Pending): boolean {
  const patience = Number(activityOptions?.scheduleToStartTimeout?.seconds);
  return !lastStartedTime && patience > 0 && Date.now() / 1000 > Number(scheduledTime?.seconds) + patience + 1;
}
