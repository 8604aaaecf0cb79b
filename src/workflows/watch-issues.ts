import { ApplicationFailure } from '@temporalio/workflow';
import type { WatchInput, WatchPass } from '../domain/watch.js';
import { controlQueueOf } from '../domain/workflow-interface.js';
import { activitiesOn, wasNotTaken } from './host.js';

const USAGE = 'watchIssues is started by the Schedule that "gaffer watch --label NAME" makes. Trigger that instead.';

/** One pass over a watch's issues. A pass that fails is not tried again: the Schedule brings the next. */
export async function watchIssues(input?: Partial<WatchInput> | null): Promise<WatchPass> {
  const { id, queue } = input ?? {};
  if (typeof id !== 'string' || typeof queue !== 'string' || !/^gaffer-host-.{1,500}$/.test(queue)) {
    throw ApplicationFailure.nonRetryable(USAGE, 'invalid_input');
  }
  const host = activitiesOn(controlQueueOf(queue), {
    summary: 'Poll the labelled issues',
    scheduleToStartTimeout: '15s',
    startToCloseTimeout: '10m',
    retry: { maximumAttempts: 1 },
  });
  try {
    return await host.watchPass({ id });
  } catch (error) {
    if (!wasNotTaken(error)) throw error;
    const message = `No worker answers on ${queue}. Start one on that host with "gaffer up".`;
    throw ApplicationFailure.nonRetryable(message, 'host_away');
  }
}
