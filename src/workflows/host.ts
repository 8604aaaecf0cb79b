import { TimeoutType } from '@temporalio/common';
import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  proxyActivities,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { controlQueueOf } from '../domain/workflow-interface.js';

const OPTIONS = {
  // The run's deadline bounds an activity, by the workflow's timer and by the activity's own reading of the spec.
  startToCloseTimeout: '30 days',
  heartbeatTimeout: '15s',
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { initialInterval: '200ms', maximumInterval: '5s' },
} satisfies ActivityOptions;

/** The activities of one task queue. */
export const activitiesOn = (taskQueue: string, options?: ActivityOptions) =>
  proxyActivities<Activities>({ ...OPTIONS, taskQueue, ...options });

/** True when no worker took an activity in time. */
export const wasNotTaken = (error: unknown): boolean =>
  error instanceof ActivityFailure &&
  error.cause instanceof TimeoutFailure &&
  error.cause.timeoutType === TimeoutType.SCHEDULE_TO_START;

type Call<T> = (activities: ReturnType<typeof activitiesOn>) => Promise<T>;

/** The host that has a run's files. While it is away the run waits for it, and says so. */
export class RunHost {
  /** True from when the host took no activity until it takes one again. */
  isAway = false;

  constructor(
    private readonly queue: string,
    private readonly onAway: (away: boolean) => void,
  ) {}

  /** A long activity, which observes processes. */
  work<T>(summary: string, call: Call<T>, options?: ActivityOptions): Promise<T> {
    return this.#call(this.queue, summary, call, options);
  }

  /** An activity that must not wait behind long ones. */
  control<T>(summary: string, call: Call<T>): Promise<T> {
    return this.#call(controlQueueOf(this.queue), summary, call);
  }

  async #call<T>(queue: string, summary: string, call: Call<T>, options?: ActivityOptions): Promise<T> {
    for (;;) {
      try {
        const result = await call(activitiesOn(queue, { summary, scheduleToStartTimeout: '15s', ...options }));
        this.isAway = false;
        return result;
      } catch (error) {
        if (!wasNotTaken(error)) throw error;
      }
      this.isAway = true;
      this.onAway(true);
      await activitiesOn(queue, { summary: 'Wait for the host to come back' }).presence();
      this.isAway = false;
      this.onAway(false);
    }
  }
}
