import { rm } from 'node:fs/promises';
import type { Board } from '../domain/board.js';
import type { BoardFolder } from '../store/board-folder.js';
import type { RunFolder } from '../store/run-folder.js';
import { unreleasedRuns } from '../store/runs.js';
import { isUnwritable, raiseSpareFence } from '../store/spare-fence.js';
import { isAdmitted } from '../store/task-lock.js';

/** Forbids any further task. The first reason stands, and a board that has ended stays as it is. */
export async function fenceBoard(board: BoardFolder, reason: NonNullable<Board['stopped']>): Promise<void> {
  if (board.has('ended')) return;
  await board.keepFirst('stopped', { reason, at: new Date().toISOString() }).catch((error) => {
    if (reason !== 'requested' || !isUnwritable(error)) throw error;
    // The stop goes on to the board's runs, which end their coders and then report the disk.
    raiseSpareFence(board.home.dir, board.file('stopped'));
  });
}

/** The board's own runs on this host that still hold something, including any that it has yet to record. */
export const liveRunsOf = ({ home, id }: BoardFolder): RunFolder[] =>
  unreleasedRuns(home).filter((run) => run.read('spec')?.board?.id === id && isAdmitted(run));

/** The live runs that the board's stop was meant for. A retry that a person has begun since is not one. */
export function runsToStop(board: BoardFolder): RunFolder[] {
  const { reason, at } = board.read('stopped') ?? {};
  if (reason !== 'requested') return [];
  return liveRunsOf(board).filter(({ spec }) => spec.board?.workflowId || !at || spec.startedAt <= at);
}

/**
 * Closes the sitting that `workflowId` is for. False if it must go on instead, since it has been given more to do. Any
 * number of processes may call it at once, and again after a crash.
 */
export async function endBoard(board: BoardFolder, workflowId: string): Promise<boolean> {
  const isOver = () => board.has('ended') || board.spec.workflowId !== workflowId;
  if (isOver()) return true;
  const hasMore = () => {
    board.collectResults();
    return !board.has('stopped') && board.open.length > 0;
  };
  // Outside the lock, which a command that answers the notice with a retry needs.
  if (board.spec.source.config.notify && (await board.locked(async () => !isOver() && !hasMore()))) {
    await (await import('./announce.js')).announceEnd(board);
  }
  return board.locked(async () => {
    if (isOver()) return true;
    if (hasMore()) return false;
    await board.flush();
    await rm(board.file('env'), { force: true });
    await board.keepFirst('ended', { at: new Date().toISOString() });
    return true;
  });
}
