import { condition, continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { RunRound } from './grants.js';
import { MERGE_TURN, takeRequests, tell } from './grants.js';

const SHORTEST_PAUSE_MS = 3000;

/** Grants runs their turns at one target, first come first served. The runs themselves combine and check. */
export async function mergeQueue(line: RunRound[] = []): Promise<void> {
  const indexOf = ({ workflowId, round }: RunRound) =>
    line.findIndex((turn) => turn.workflowId === workflowId && turn.round === round);
  const join = (turn: RunRound) => {
    if (indexOf(turn) === -1) line.push(turn);
  };
  const leave = (turn: RunRound) => {
    if (indexOf(turn) !== -1) line.splice(indexOf(turn), 1);
  };
  takeRequests(MERGE_TURN, { request: join, release: leave });

  for (let holder = line[0]; holder; holder = line[0]) {
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof mergeQueue>(line);
    await grant(holder, () => line[0] !== holder);
    leave(holder);
  }
}

/**
 * Repeats the grant until the turn is over. A holder that was terminated cannot be told, and so loses its turn. The
 * pauses grow with the turn, so that even a turn of days adds little to either history.
 */
async function grant({ workflowId, round }: RunRound, over: () => boolean): Promise<void> {
  const since = Date.now();
  while (await tell(workflowId, MERGE_TURN.grant, round)) {
    const pause = Math.max(SHORTEST_PAUSE_MS, Math.ceil((Date.now() - since) / 4));
    if (await condition(over, pause, { summary: 'Until the holder has had its turn' })) return;
  }
}
