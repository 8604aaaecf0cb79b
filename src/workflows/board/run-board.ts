import { ApplicationFailure, CancellationScope, continueAsNew, workflowInfo } from '@temporalio/workflow';
import type { RunBoardInput, RunBoardResult } from '../../domain/board-interface.js';
import { BoardRuns } from './runs.js';

/** Takes each of a board's tasks to an outcome, in a child workflow of its own. */
export async function runBoard(input: RunBoardInput): Promise<RunBoardResult> {
  const runs = new BoardRuns(checked(input));
  // A cancellation is a stop, and a stop has work to do.
  return CancellationScope.nonCancellable(async () => {
    runs.resume();
    for (;;) {
      await runs.advance();
      const result = runs.finished && (await runs.end());
      if (result) return result;
      const carried = workflowInfo().continueAsNewSuggested && runs.carried;
      if (carried) return continueAsNew<typeof runBoard>(carried);
      await runs.news();
    }
  });
}

function checked(input: RunBoardInput): RunBoardInput {
  const { board, flights = [] } = input ?? {};
  const named = typeof board?.id === 'string' && typeof board.queue === 'string' && board.queue !== '';
  if (named && board.jobs > 0 && board.mostRuns > 0 && Array.isArray(flights) && flights.every(Boolean)) return input;
  throw ApplicationFailure.nonRetryable(
    'A board\'s tasks are kept in a Gaffer home, not in Temporal. Start it with "gaffer board", or with board() of the client.',
    'not_admitted',
  );
}
