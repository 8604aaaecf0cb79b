import { condition, continueAsNew, patched, workflowInfo } from '@temporalio/workflow';
import { inline } from '../domain/pages/markdown.js';
import type { RunRound } from './grants.js';
import { MERGE_TURN, takeRequests, tell } from './grants.js';
import { showPage } from './page.js';

const SHORTEST_PAUSE_MS = 3000;

/** A holder answers a repeated grant by asking again. One that lets this many pass is not using its turn. */
const UNANSWERED_GRANTS = 5;

/** Grants runs their turns at one target, first come first served. The runs themselves combine and check. */
export async function mergeQueue(line: RunRound[] = []): Promise<void> {
  const indexOf = ({ workflowId, round }: RunRound) =>
    line.findIndex((turn) => turn.workflowId === workflowId && turn.round === round);
  const turn = { unanswered: 0 };
  const join = (asker: RunRound) => {
    if (indexOf(asker) === -1) line.push(asker);
    if (indexOf(asker) === 0) turn.unanswered = 0;
  };
  const leave = (asker: RunRound) => {
    if (indexOf(asker) !== -1) line.splice(indexOf(asker), 1);
  };
  showPage('Nobody is in line.');
  takeRequests(MERGE_TURN, { request: join, release: leave });

  for (let holder = line[0]; holder; holder = line[0]) {
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof mergeQueue>(line);
    showPage(`The latest turn went to ${inline(holder.workflowId)}.`);
    turn.unanswered = 0;
    await grant(holder, turn, () => line[0] !== holder);
    leave(holder);
  }
}

/**
 * Repeats the grant until the turn is over. A holder that was terminated cannot be told, and so loses its turn. The
 * pauses grow with the turn, so that even a turn of days adds little to either history.
 */
async function grant(
  { workflowId, round }: RunRound,
  turn: { unanswered: number },
  over: () => boolean,
): Promise<void> {
  const since = Date.now();
  while (await tell(workflowId, MERGE_TURN.grant, round)) {
    const pause = Math.max(SHORTEST_PAUSE_MS, Math.ceil((Date.now() - since) / 4));
    if (await condition(over, pause, { summary: 'Until the holder has had its turn' })) return;
    if (++turn.unanswered >= UNANSWERED_GRANTS && patched('drop-silent-holder')) return;
  }
}
