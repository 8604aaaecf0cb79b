import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { DeliveryMode } from '../domain/config.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { some } from '../domain/text.js';
import { checkBoardSize, planBoard } from './board-plan.js';
import { listOf, table } from './fields.js';
import { taskIn } from './task-file.js';
import { completeTask, TaskFields } from './task-schema.js';
import { readText, unreadable } from './text-file.js';
import { invalid, validate } from './validate.js';

/** Each task in the order written, with the place where it was written. */
type Written = Map<Task, string>;

const TASK_FILE = /\.(md|markdown|ya?ml)$/i;
const NOT_A_TASK = /^(\.|~\$|readme(\.|$))|~$/i;
const BoardFile = table({ tasks: listOf(TaskFields, null) });

interface Reading {
  deliver: DeliveryMode;
  /** Which of Task Master's lists to read. */
  tag?: string;
  /** Told how another tool's plan was read. */
  notice?: (message: string) => void;
}

const plans = () => import('./plans/index.js');

/**
 * Reads a folder of task files, a YAML file with a `tasks:` list, or another tool's plan. Needs come first, and the
 * rest as written.
 */
export async function loadBoard(path: string, reading: Reading): Promise<Task[]> {
  const stats = await stat(path).catch((error) => {
    throw unreadable(path, error);
  });
  const written = await (stats.isDirectory() ? readFolder : readFile)(path, reading);
  const tasks = [...written.keys()];
  if (reading.tag !== undefined && tasks.some(({ format }) => format !== 'Task Master')) {
    throw invalid(path, "only Task Master's plans have tags. Leave out --tag.");
  }
  return planBoard(tasks, reading.deliver, (task) => (task && written.get(task)) ?? path);
}

function adopt({ tasks, notes }: { tasks: Written; notes: string[] }, { notice }: Reading): Written {
  for (const note of notes) notice?.(note);
  return tasks;
}

/** The files of a folder that are taken for tasks, in natural order. */
export const taskFilesIn = async (folder: string): Promise<string[]> =>
  (await filesIn(folder)).filter((file) => TASK_FILE.test(file));

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    throw unreadable(folder, error);
  });
  return entries
    .filter((entry) => !entry.isDirectory() && !NOT_A_TASK.test(entry.name))
    .map((entry) => join(folder, entry.name))
    .sort(new Intl.Collator('en', { numeric: true }).compare);
}

async function readFolder(folder: string, reading: Reading): Promise<Written> {
  const files = await taskFilesIn(folder);
  // Backlog.md keeps its tasks one folder below its settings.
  const below = join(folder, 'tasks');
  const onlySettings = files.length > 0 && files.every((file) => /^config\.ya?ml$/.test(basename(file)));
  if (onlySettings && existsSync(below)) return readFolder(below, reading);
  if (files.length > 0) checkBoardSize(files.length, folder);

  let bytes = 0;
  const count = (text = '') => {
    bytes += Buffer.byteLength(text);
    if (bytes > LIMITS.boardBytes) {
      throw invalid(folder, `the tasks are over the limit of ${inMiB(LIMITS.boardBytes)}. Split the board.`);
    }
    return text;
  };
  const sources = [];
  for (const file of files) sources.push({ file, text: count(await readText(file, LIMITS.taskBytes)) });
  const plan = await (await plans()).planInFolder(folder, sources, reading.tag);
  if (plan) return adopt(plan, reading);

  const others = (await filesIn(folder)).filter((file) => !TASK_FILE.test(file)).map((file) => basename(file));
  if (others.length > 0)
    reading.notice?.(`Only .md and .yaml files are tasks, so these are none: ${some(others, 20)}.`);
  const written: Written = new Map();
  for (const { file, text } of sources) {
    const task = await taskIn(text, file);
    count(task.background);
    written.set(task, file);
  }
  return written;
}

async function readFile(file: string, reading: Reading): Promise<Written> {
  const text = await readText(file, LIMITS.boardBytes);
  const plan = await (await plans()).planInFile({ file, text, tag: reading.tag });
  if (plan) return adopt(plan, reading);
  if (/\.(md|markdown)$/i.test(file)) {
    throw invalid(
      file,
      'a board is a folder, a YAML file with a "tasks:" list, or a plan with checkboxes. For one task, use "gaffer run -f".',
    );
  }
  const { parseYaml } = await import('./yaml.js');
  const { value, locate } = parseYaml(text, file, LIMITS.boardBytes);
  const { tasks } = validate(BoardFile, value ?? {}, locate);
  return new Map(
    tasks.map((fields, index) => [completeTask({ ...fields, file: resolve(file) }), locate(['tasks', index])]),
  );
}
