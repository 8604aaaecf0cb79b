import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  type SignalDefinition,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { RunHost } from './host.js';

/** One round of one run, asking for something of which there is not enough for all. */
export interface Turn {
  workflowId: string;
  round: number;
}

export const requestTurn = defineSignal<[Turn]>('requestTurn');
export const releaseTurn = defineSignal<[Turn]>('releaseTurn');
export const mergeTurnGranted = defineSignal<[number]>('mergeTurnGranted');

/** A run asks again this often, in case the queue was terminated with its request. */
const ASK_AGAIN = '10 minutes';

/** Signals another workflow. False if it has closed. */
export async function tell<Args extends unknown[]>(workflowId: string, signal: SignalDefinition<Args>, ...args: Args) {
  try {
    await getExternalWorkflowHandle(workflowId).signal<Args>(signal, ...args);
    return true;
  } catch (error) {
    if (isCancellation(error)) throw error;
    return false;
  }
}

/** Does `work` while no other run delivers to the same target. */
export async function inMergeTurn<T>(host: RunHost, queue: string, round: number, work: () => Promise<T>): Promise<T> {
  let granted = false;
  const onGrant = (forRound: number) => {
    granted ||= forRound === round;
  };
  setHandler(mergeTurnGranted, onGrant, { description: "The merge queue's word that it is this run's turn." });
  try {
    do await host.control('Join the merge queue', (on) => on.joinMergeQueue({ queue, round }));
    while (!granted && !(await condition(() => granted, ASK_AGAIN, { summary: 'Waiting for a turn to merge' })));
    return await work();
  } finally {
    const turn = { workflowId: workflowInfo().workflowId, round };
    await CancellationScope.nonCancellable(() => tell(queue, releaseTurn, turn));
  }
}
