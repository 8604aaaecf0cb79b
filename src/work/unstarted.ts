import type { TaskResult } from '../domain/board.js';
import type { InboxItem } from '../domain/inbox.js';
import { succeeded } from '../domain/outcome.js';
import { shellLine } from '../domain/text.js';
import type { BoardFolder } from '../store/board-folder.js';
import { runsOfTask } from '../store/task-lock.js';

/**
 * A board's failed tasks that have no run here to tell of them: it could not start them, or their run is another host's.
 * Not those that have had a run here, or one of the `later` boards, since.
 */
export function unstartedOf(board: BoardFolder, later: BoardFolder[]): InboxItem[] {
  const isUntold = ({ runId, host = board.home.host, status }: TaskResult) =>
    !succeeded(status) && (!runId || host !== board.home.host);
  const untold = [...board.results].filter(([, result]) => isUntold(result));
  if (untold.length === 0 || board.has('discarded')) return [];
  const { id: boardId, source, tasks, startedAt } = board.spec;
  const { repo, commonDir } = source;
  const isTakenUp = (id: string, since: string) =>
    runsOfTask(board.home, { task: { id }, commonDir }).some(({ spec }) => spec.startedAt > since) ||
    later.some(({ spec }) => spec.source.commonDir === commonDir && spec.tasks.some((task) => task.id === id));
  return untold
    .filter(([taskId, { endedAt }]) => !isTakenUp(taskId, endedAt ?? startedAt))
    .map(([taskId, { runId, host, message, usage, endedAt }]) => ({
      ...{ kind: 'failed', runId, taskId, boardId, repo, next: shellLine('gaffer', 'retry', boardId) },
      ...(runId && { host }),
      message,
      ...{ title: tasks.find(({ id }) => id === taskId)?.title ?? '', summary: null, proof: null, commit: null },
      ...{ diff: null, blocks: [], at: endedAt ?? board.read('ended')?.at ?? startedAt, usage },
    }));
}
