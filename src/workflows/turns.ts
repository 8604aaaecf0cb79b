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

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 600_000;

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

/** Does `work` while no other run delivers to the same target. `id` is the run's. */
export async function inMergeTurn<T>(
  host: RunHost,
  queue: string,
  round: number,
  work: () => Promise<T>,
  id: string,
): Promise<T> {
  const release = (round: number) =>
    CancellationScope.nonCancellable(() => tell(queue, releaseTurn, { workflowId: workflowInfo().workflowId, round }));

  for (;;) {
    const turn = new CancellationScope();
    let state: 'asking' | 'granted' | 'over' = 'asking';
    const granted = () => state === 'granted';
    const onGrant = (forRound: number) => {
      // A request can reach the queue after its release, from an attempt that Temporal had given up on.
      if (forRound !== round || state === 'over') void release(forRound);
      // Other hosts deliver to the same remote, and must not wait for this one. It asks again when it is back.
      else if (host.isAway) turn.cancel();
      else state = 'granted';
    };
    setHandler(mergeTurnGranted, onGrant, { description: "The merge queue's word that it is this run's turn." });
    try {
      return await turn.run(async () => {
        // Asking again survives a queue that was terminated with the request.
        for (let pause = FIRST_PAUSE_MS; !granted(); pause = Math.min(pause * 8, LONGEST_PAUSE_MS)) {
          const request = { id, queue, round, again: pause > FIRST_PAUSE_MS };
          await host.control('Join the merge queue', (on) => on.joinMergeQueue(request));
          if (!granted()) await condition(granted, pause, { summary: 'Waiting for a turn to merge' });
        }
        return work();
      });
    } catch (error) {
      const gaveWay = turn.consideredCancelled && !CancellationScope.current().consideredCancelled;
      if (!gaveWay) throw error;
    } finally {
      state = 'over';
      await release(round);
    }
  }
}
