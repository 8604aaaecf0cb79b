import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { untilTick } from '../files/watch.js';
import { LOCAL } from '../service/options.js';
import { readServer } from '../service/server-record.js';
import { activeBoards } from '../store/board-folder.js';
import { unreleasedRuns } from '../store/runs.js';

const LOOK_MS = 1000;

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
 * So this looks as the worker starts, and whenever the embedded Temporal has been replaced, until `signal` is aborted.
 */
export async function retryAbandonedActivities(
  host: Host,
  running: RunningActivities,
  signal: AbortSignal,
): Promise<void> {
  let known = readyServer(host);
  await failAbandoned(host, running);
  while (host.server === LOCAL && !signal.aborted) {
    const current = readyServer(host);
    if (current !== undefined && current !== known) {
      known = current;
      await failAbandoned(host, running);
    }
    await sleep(untilTick(LOOK_MS), undefined, { signal }).catch(() => {});
  }
}

function readyServer({ home }: Host): number | undefined {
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
async function failAbandoned({ home, client, server }: Host, running: RunningActivities): Promise<void> {
  await Promise.allSettled(
    [...unreleasedRuns(home), ...activeBoards(home)].map(async ({ spec }) => {
      if (spec.server !== server) return;
      const { workflowId } = spec;
      const { runId, raw } = await client.workflow.getHandle(workflowId).describe();
      await Promise.allSettled(
        (raw.pendingActivities ?? []).map(async ({ activityId, attempt, lastStartedTime }) => {
          if (!activityId || !lastStartedTime || running.has(runId, activityId, attempt)) return;
          await client.activity.fail({ workflowId, runId, activityId }, new Error('No worker is running it.'));
        }),
      );
    }),
  );
}
