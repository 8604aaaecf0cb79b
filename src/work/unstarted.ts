import type { InboxItem } from '../domain/inbox.js';
import { succeeded } from '../domain/outcome.js';
import { shellLine } from '../domain/text.js';
import type { BoardFolder } from '../store/board-folder.js';
import { runsOfTask } from '../store/task-lock.js';

/** The tasks that a board could not start, and that have had neither a run nor one of the `later` boards since. */
export function unstartedOf(board: BoardFolder, later: BoardFolder[]): InboxItem[] {
  const unstarted = [...board.results].filter(([, { runId, status }]) => !runId && !succeeded(status));
  if (unstarted.length === 0 || board.has('discarded')) return [];
  const { id: boardId, source, tasks, startedAt } = board.spec;
  const { repo, commonDir } = source;
  const isTakenUp = (id: string) =>
    runsOfTask(board.home, { task: { id }, commonDir }).some(({ spec }) => spec.startedAt > startedAt) ||
    later.some(({ spec }) => spec.source.commonDir === commonDir && spec.tasks.some((task) => task.id === id));
  return unstarted
    .filter(([taskId]) => !isTakenUp(taskId))
    .map(([taskId, { message, usage }]) => ({
      ...{ kind: 'failed', runId: null, taskId, boardId, repo, message, next: shellLine('gaffer', 'retry', boardId) },
      ...{ title: tasks.find(({ id }) => id === taskId)?.title ?? '', summary: null, proof: null, commit: null },
      ...{ diff: null, blocks: [], at: board.read('ended')?.at ?? startedAt, usage },
    }));
}
