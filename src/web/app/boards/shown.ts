import { type Board, type BoardTask, everyTask } from '../../../domain/board.js';
import { useMerges } from '../parts/run-actions.js';
import { BEING_MERGED, type Standing, standingOfTask } from '../parts/standing.js';

/** `causes` are the tasks that block it. */
export type ShownTask = BoardTask & Standing & { causes: BoardTask[] };

export function useShownTasks(board: Board): ShownTask[] {
  const merges = useMerges();
  const tasks = everyTask(board);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return tasks.map((task) => ({
    ...task,
    ...(merges.has(task.runId) ? BEING_MERGED : standingOfTask(task)),
    causes: task.state === 'blocked' ? (task.blockedBy ?? []).flatMap((id) => byId.get(id) ?? []) : [],
  }));
}
