import { existsSync } from 'node:fs';
import { loadBoard } from '../../config/board.js';
import { loadTask } from '../../config/task-file.js';
import { fullTitle, type Task } from '../../domain/task.js';

/** A task as its file has it now. A mistake in that is thrown, but the task outlives its file, and its place in a plan. */
export async function taskToday(task: Task): Promise<Task> {
  const { file, id, format, needs, protect } = task;
  if (!file || !existsSync(file)) return task;
  const listed = () => loadBoard(file, { deliver: 'merge' }).then((tasks) => tasks.find((it) => it.id === id));
  // A YAML file may hold one task, or a list of them.
  const alone = () =>
    loadTask(file, { id }).catch(
      async (error) => (/\.(ya?ml|json)$/i.test(file) && (await listed())) || Promise.reject(error),
    );
  const today = await (format ? listed() : alone());
  // Another tool's plan may have been renumbered, or hold several lists with the same ids.
  if (!today || (format && fullTitle(today) !== fullTitle(task))) return task;
  return { ...today, needs, protect, finished: undefined };
}
