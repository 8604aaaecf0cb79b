import { rm } from 'node:fs/promises';
import { type Board, resultOf } from '../domain/board.js';
import type { BoardFolder } from '../store/board-folder.js';
import { RunFolder } from '../store/run-folder.js';
import { unreleasedRuns } from '../store/runs.js';
import { isUnwritable, raiseSpareFence } from '../store/spare-fence.js';
import { isAdmitted } from '../store/task-lock.js';

/** Forbids any further task. The first reason stands, and a board that has ended stays as it is. */
export async function fenceBoard(board: BoardFolder, reason: NonNullable<Board['stopped']>): Promise<void> {
  if (board.has('ended')) return;
  await board.keepFirst('stopped', { reason }).catch((error) => {
    if (reason !== 'requested' || !isUnwritable(error)) throw error;
    // The stop goes on to the board's runs, which end their coders and then report the disk.
    raiseSpareFence(board.home.dir, board.file('stopped'));
  });
}

/** The board's own runs on this host that still hold something, including any that it has yet to record. */
export const liveRunsOf = ({ home, id }: BoardFolder): RunFolder[] =>
  unreleasedRuns(home).filter((run) => run.read('spec')?.board?.id === id && isAdmitted(run));

/** Closes a board. Any number of processes may call it at once, and again after a crash. */
export async function endBoard(board: BoardFolder): Promise<void> {
  if (board.has('ended')) return;
  for (const [task, { runId }] of [...board.unfinished]) {
    const run = runId ? new RunFolder(board.home, runId) : undefined;
    if (run?.has('outcome')) board.record({ task, result: resultOf(run.view()) });
  }
  await board.flush();
  await rm(board.file('env'), { force: true });
  await board.keepFirst('ended', { at: new Date().toISOString() });
}
