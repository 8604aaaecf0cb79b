import { tally, usageOfTasks } from '../domain/board.js';
import type { Notice } from '../domain/inbox.js';
import { awaitExit } from '../process/custody.js';
import { startNotifying } from '../run/notify.js';
import type { BoardFolder } from '../store/board-folder.js';
import { digest } from '../store/home.js';
import { unstartedOf } from '../work/unstarted.js';

/** Sees `notify` out for a board's end, and for the tasks that it could not start, which have no run to tell of them. */
export async function announceEnd(board: BoardFolder): Promise<void> {
  const { source, workflowId, tasks } = board.spec;
  const env = board.read('env');
  if (!source.config.notify || !env) return;
  // A sitting that is given more to do at the last moment ends a second time, with other runs.
  const runs = board.has('stopped') ? [] : tasks.map(({ id }) => board.ledger.newestRunOf(id));
  const notices = [
    ...unstartedOf(board, [])
      .filter(({ runId }) => !runId)
      .map((item) => ({ key: digest(item.taskId, item.message), notice: item })),
    { key: digest(workflowId, runs), notice: endOf(board) },
  ];
  const exits: Promise<unknown>[] = [];
  // A notice that fails must not keep a board from ending.
  const ignore = () => {};
  for (const { key, notice } of notices) {
    const dir = board.path('launches', `notify.${key}`);
    await startNotifying(dir, source, notice, env).then(() => exits.push(awaitExit(dir).catch(ignore)), ignore);
  }
  await Promise.all(exits);
}

function endOf(board: BoardFolder): Notice {
  const { id: boardId, name: title, source } = board.spec;
  const tasks = board.tasks(undefined, true);
  const counts = Object.entries(tally(tasks)).map(([status, count]) => `${count} ${status.replace('_', ' ')}`);
  const message = `${title} ${board.has('stopped') ? 'was stopped' : 'has ended'}: ${counts.join(', ')}.`;
  const usage = usageOfTasks(tasks);
  return { kind: 'board_ended', message, next: 'gaffer inbox', boardId, repo: source.repo, title, usage };
}
