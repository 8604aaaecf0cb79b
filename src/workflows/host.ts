import { TimeoutType } from '@temporalio/common';
import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  CancellationScope,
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

/** Unwinds whatever was asked of a host that has been given up. */
export class HostLost extends Error {}

export const unlessLost = (error: unknown): undefined => {
  if (!(error instanceof HostLost)) throw error;
};

/** How long a host may be away. */
export interface Patience {
  /** A short one has the silence noticed sooner. */
  timeout?: number;
  /** Resolves with true to give the host up, or with false to try it again. `leftMs` is what is left of `timeout`. */
  runsOut(leftMs: number): Promise<boolean>;
}

const NOTICE_MS = 15_000;
const SHORTEST_NOTICE_MS = 5000;

/** The host that has a run's files. While it is away the run waits for it, and says so. */
export class RunHost {
  /** Set from when the host took no activity until it takes one again. */
  #silentSince?: number;

  constructor(
    private readonly queue: string,
    private readonly onAway: (away: boolean) => void,
    private readonly patience?: Patience,
  ) {}

  get isAway(): boolean {
    return this.#silentSince !== undefined;
  }

  /** A long activity, which observes processes. */
  work<T>(summary: string, call: Call<T>, heartbeatMs?: number): Promise<T> {
    return this.#call(this.queue, summary, call, heartbeatMs);
  }

  /** An activity that must not wait behind long ones. */
  control<T>(summary: string, call: Call<T>): Promise<T> {
    return this.#call(controlQueueOf(this.queue), summary, call);
  }

  async #call<T>(queue: string, summary: string, call: Call<T>, heartbeatMs = NOTICE_MS): Promise<T> {
    const longest = Math.max(SHORTEST_NOTICE_MS, Math.ceil((this.patience?.timeout ?? Number.POSITIVE_INFINITY) / 2));
    const heartbeatTimeout = Math.min(heartbeatMs, longest);
    const scheduleToStartTimeout = Math.min(NOTICE_MS, longest);
    for (;;) {
      try {
        const result = await call(activitiesOn(queue, { summary, scheduleToStartTimeout, heartbeatTimeout }));
        this.#silentSince = undefined;
        return result;
      } catch (error) {
        if (!wasNotTaken(error)) throw error;
      }
      this.#silentSince ??= Date.now() - scheduleToStartTimeout;
      this.onAway(true);
      await this.#awaitReturn(queue, Date.now() - this.#silentSince);
      this.#silentSince = undefined;
      this.onAway(false);
    }
  }

  async #awaitReturn(queue: string, silentMs: number): Promise<void> {
    const { patience } = this;
    const back = () => activitiesOn(queue, { summary: 'Wait for the host to come back' }).presence();
    if (!patience) return back();
    const scope = new CancellationScope();
    const leftMs = Math.max(1, (patience.timeout ?? 0) - silentMs);
    const isLost = await scope
      .run(() => Promise.race([back(), patience.runsOut(leftMs)]))
      .finally(() => scope.cancel());
    if (isLost) throw new HostLost();
  }
}
