import { CancellationScope, patched, setHandler } from '@temporalio/workflow';
import { askUntilGranted, MERGE_TURN, ownRound, tell } from './grants.js';
import type { RunHost } from './host.js';
import { afterHandlers } from './steering.js';

const ASKING = { first: 1000, factor: 8, longest: 600_000, summary: 'Waiting for a turn to merge' };

/** Does `work` while no other run delivers to the same target. `id` is the run's. */
export async function inMergeTurn<T>(
  host: RunHost,
  queue: string,
  round: number,
  work: () => Promise<T>,
  id: string,
): Promise<T> {
  const release = (round: number) =>
    CancellationScope.nonCancellable(() => tell(queue, MERGE_TURN.release, ownRound(round)));
  const stillNeeded = () => CancellationScope.nonCancellable(() => tell(queue, MERGE_TURN.request, ownRound(round)));

  for (;;) {
    const turn = new CancellationScope();
    let state: 'asking' | 'granted' | 'over' = 'asking';

    const onGrant = (forRound: number) => {
      if (!Number.isInteger(forRound)) return;
      // A request can reach the queue after its release, from an attempt that Temporal had given up on.
      if (forRound !== round || state === 'over') afterHandlers(() => release(forRound));
      // Other hosts deliver to the same remote, and must not wait for this one. It asks again when it is back.
      else if (host.isAway) turn.cancel();
      else if (state === 'asking') state = 'granted';
      else afterHandlers(() => patched('answer-repeated-grant') && stillNeeded());
    };
    setHandler(MERGE_TURN.grant, onGrant, { description: "Sent by the merge queue when it is this run's turn." });
    try {
      return await turn.run(async () => {
        const ask = (again: boolean) =>
          host.control('Join the merge queue', (on) => on.joinMergeQueue({ id, queue, round, again })).then(() => true);
        await askUntilGranted(ask, () => state === 'granted', ASKING);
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
