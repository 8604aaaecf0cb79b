import type { BoardFolder } from '../store/board-folder.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { hasShipped, latestOf } from '../store/succession.js';

/** The latest run of each of a board's tasks that has one in this home, in the board's order. */
export const latestRunsOf = (board: BoardFolder): RunFolder[] =>
  board
    .view()
    .tasks.flatMap(({ runId }) => storedRun(board.home, runId ?? '') ?? [])
    .filter((run) => run.has('spec'))
    .map(latestOf);

export const shippedRunsOf = (board: BoardFolder): RunFolder[] => latestRunsOf(board).filter(hasShipped);
