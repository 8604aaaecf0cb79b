import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { DeliveryMode } from '../domain/config.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { checkBoardSize, planBoard } from './board-plan.js';
import { listOf, table } from './fields.js';
import { taskIn } from './task-file.js';
import { completeTask, TaskFields } from './task-schema.js';
import { readText, unreadable } from './text-file.js';
import { invalid, validate } from './validate.js';

/** Each task in the order written, with the place where it was written. */
type Written = Map<Task, string>;

const TASK_FILE = /\.(md|markdown|ya?ml)$/i;
const NOT_A_TASK = /^(\.|~\$|readme\.)/i;
const BoardFile = table({ tasks: listOf(TaskFields, null) });

/** Reads a folder of task files, or a YAML file with a `tasks:` list. Needs come first, and the rest as written. */
export async function loadBoard(path: string, { deliver }: { deliver: DeliveryMode }): Promise<Task[]> {
  const stats = await stat(path).catch((error) => {
    throw unreadable(path, error);
  });
  const written = await (stats.isDirectory() ? readFolder(path) : readList(path));
  return planBoard([...written.keys()], deliver, (task) => (task && written.get(task)) ?? path);
}

async function readFolder(folder: string): Promise<Written> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    throw unreadable(folder, error);
  });
  const files = entries
    .filter((entry) => !entry.isDirectory() && TASK_FILE.test(entry.name) && !NOT_A_TASK.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
  checkBoardSize(files.length, folder);

  const written: Written = new Map();
  let bytes = 0;
  for (const file of files) {
    const text = await readText(file, LIMITS.taskBytes);
    bytes += Buffer.byteLength(text);
    if (bytes > LIMITS.boardBytes) {
      throw invalid(folder, `the tasks are over the limit of ${inMiB(LIMITS.boardBytes)}. Split the board.`);
    }
    written.set(await taskIn(text, file), file);
  }
  return written;
}

async function readList(file: string): Promise<Written> {
  if (/\.(md|markdown)$/i.test(file)) {
    throw invalid(file, 'a board is a folder, or a YAML file with a "tasks:" list. For one task, use "gaffer run -f".');
  }
  const text = await readText(file, LIMITS.boardBytes);
  const { parseYaml } = await import('./yaml.js');
  const { value, locate } = parseYaml(text, file, LIMITS.boardBytes);
  const { tasks } = validate(BoardFile, value ?? {}, locate);
  return new Map(
    tasks.map((fields, index) => [completeTask({ ...fields, file: resolve(file) }), locate(['tasks', index])]),
  );
}
