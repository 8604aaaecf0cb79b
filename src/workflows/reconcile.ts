import { ApplicationFailure } from '@temporalio/workflow';
import type { ReconcileInput, Reconciliation } from '../domain/upkeep.js';
import { controlQueueOf, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { activitiesOn, wasNotTaken } from './host.js';

const USAGE =
  'reconcile takes no input, or {"queue": "gaffer-host-…"} with the queue in the host.json of a Gaffer home.';

/** One reconciliation pass on one host. A pass that fails is not tried again: the Schedule brings the next. */
export async function reconcile(input?: ReconcileInput | null): Promise<Reconciliation> {
  const queue = queueIn(input);
  const host = activitiesOn(queue ? controlQueueOf(queue) : WORKFLOW_QUEUE, {
    summary: 'Reconcile the runs of this host',
    scheduleToStartTimeout: '15s',
    startToCloseTimeout: '4m',
    retry: { maximumAttempts: 1 },
  });
  try {
    return await host.reconciliation();
  } catch (error) {
    if (!wasNotTaken(error)) throw error;
    const message = `No worker answers on ${queue ?? WORKFLOW_QUEUE}. Start one on that host with "gaffer up".`;
    throw ApplicationFailure.nonRetryable(message, 'host_away');
  }
}

function queueIn(input: unknown): string | undefined {
  if (input === undefined || input === null) return undefined;
  if (typeof input === 'object' && !Array.isArray(input)) {
    const { queue, ...unknown } = input as Record<string, unknown>;
    const named = typeof queue === 'string' && /^gaffer-host-.{1,500}$/.test(queue);
    if ((named || queue === undefined) && Object.keys(unknown).length === 0) return queue;
  }
  throw ApplicationFailure.nonRetryable(USAGE, 'invalid_input');
}
