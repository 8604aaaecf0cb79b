import { condition, continueAsNew, setHandler, workflowInfo } from '@temporalio/workflow';
import { mergeTurnGranted, releaseTurn, requestTurn, type Turn, tell } from './turns.js';

/** The grant is repeated this often. A holder that was terminated cannot be told, and so loses its turn. */
const CHECK_HOLDER = '10s';

/** Grants runs their turns at one target, first come first served. The runs themselves combine and check. */
export async function mergeQueue(line: Turn[] = []): Promise<void> {
  const indexOf = ({ workflowId, round }: Turn) =>
    line.findIndex((turn) => turn.workflowId === workflowId && turn.round === round);
  const join = (turn: Turn) => {
    if (indexOf(turn) === -1) line.push(turn);
  };
  const leave = (turn: Turn) => {
    if (indexOf(turn) !== -1) line.splice(indexOf(turn), 1);
  };
  setHandler(requestTurn, join, { description: 'A run asks for its turn.' });
  setHandler(releaseTurn, leave, { description: 'A run has had its turn, or no longer wants it.' });

  for (let holder = line[0]; holder; holder = line[0]) {
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof mergeQueue>(line);
    if (await tell(holder.workflowId, mergeTurnGranted, holder.round)) {
      await condition(() => line[0] !== holder, CHECK_HOLDER, { summary: `The turn of ${holder.workflowId}` });
    } else {
      leave(holder);
    }
  }
}
