import { ApplicationFailure, CancellationScope, continueAsNew, patched, workflowInfo } from '@temporalio/workflow';
import type { RawBoard, RunBoardInput, RunBoardResult } from '../../domain/board-interface.js';
import { attributesOfLiveBoard } from '../../domain/search-attributes.js';
import { ownFailure } from '../failures.js';
import { findHost, nobodyOpened } from '../fleet.js';
import { RunHost } from '../host.js';
import { index } from '../page.js';
import { BoardRuns } from './runs.js';

/** Takes each of a board's tasks to an outcome, in a child workflow of its own. */
export async function runBoard(input: RunBoardInput | RawBoard): Promise<RunBoardResult> {
  const runs = new BoardRuns(
    isRaw(input) ? await CancellationScope.nonCancellable(() => admit(input)) : checked(input),
  );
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

const isRaw = (input: RunBoardInput | RawBoard): input is RawBoard =>
  typeof (input as RawBoard)?.repo === 'string' && !('board' in input) && patched('start-board');

/** Has a host that opened the repository store the board. */
async function admit(start: RawBoard): Promise<RunBoardInput> {
  const offer = await findHost(start.repo);
  if (!offer) throw ApplicationFailure.nonRetryable(nobodyOpened(start.repo).message, 'not_admitted');
  const asked = { start, execution: workflowInfo().firstExecutionRunId };
  const admitting = new RunHost(offer.queue, () => {}).work('Admit the board', (on) => on.admitBoard(asked));
  const board = await admitting.catch((error) => Promise.reject(ownFailure(error)));
  index(attributesOfLiveBoard({ id: board.id, repo: start.repo, host: offer.host }));
  return { board };
}

function checked(input: RunBoardInput): RunBoardInput {
  const { board, flights = [] } = input ?? {};
  const named = typeof board?.id === 'string' && typeof board.queue === 'string' && board.queue !== '';
  if (named && board.jobs > 0 && board.mostRuns > 0 && Array.isArray(flights) && flights.every(Boolean)) return input;
  throw ApplicationFailure.nonRetryable(
    'Start a board with {"repo": …, "tasks": [{"id": …, "prompt": …}]}, or with "gaffer board".',
    'not_admitted',
  );
}
