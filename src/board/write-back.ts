// `--write-back`. Work may land long after its board has ended, so what is left to mark is kept apart from the board.

import { rm } from 'node:fs/promises';
import { dirname, extname, relative } from 'node:path';
import type { BoardTask } from '../domain/board.js';
import { codeOf, messageOf } from '../domain/errors.js';
import type { Task } from '../domain/task.js';
import { short } from '../domain/text.js';
import type { Repair } from '../domain/upkeep.js';
import { namesIn, readRecord, replaceFile } from '../files/records.js';
import type { Env } from '../git/git.js';
import { withLock } from '../process/lock.js';
import { BoardFolder } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import { Works } from '../work/works.js';
import { Arrivals } from './arrivals.js';

interface Unmarked {
  /** The list of Task Master's that the board read. */
  tag?: string;
  tasks: string[];
}

interface Pass {
  /** Only this board, or only this task of it. */
  board?: BoardFolder;
  task?: string;
  /** Whether to ask origin and GitHub about pull requests. */
  online?: boolean;
  signal?: AbortSignal;
}

const recordOf = (home: Home, id: string): string => home.path('write-back', id);
const alone = <T>(home: Home, work: () => Promise<T>) => withLock(home.path('locks', 'write-back'), work);

/** beads' file is only an export of its database. */
export const canBeMarked = ({ file, format }: Task): boolean => file !== undefined && format !== 'beads';

/**
 * Protects the files that marks go into. A box that a coder has ticked would pass for evidence, and a change to such a
 * file could not land on top of an uncommitted mark.
 */
export function protectingMarks(tasks: Task[], checkout: string): Task[] {
  const all = new Set(tasks.flatMap((task) => (task.file && canBeMarked(task) ? task.file : [])));
  const files = [...all].map((file) => relative(checkout, file)).filter((path) => !path.startsWith('../'));
  // Every coder is shown the list, and a backlog has hundreds of files.
  const globs = files.map((path) =>
    files.length > 1 && path.includes('/')
      ? `${dirname(path).replace(/[*?()[\]{}]/g, '\\$&')}/*${extname(path)}`
      : path,
  );
  const protect = [...new Set(globs)];
  return protect.length > 0 ? tasks.map((task) => ({ ...task, protect })) : tasks;
}

export async function askWriteBack({ home, id, spec }: BoardFolder, tag?: string): Promise<void> {
  const tasks = spec.tasks.filter((task) => canBeMarked(task) && !task.finished);
  const unmarked: Unmarked = { tag, tasks: tasks.map((task) => task.id) };
  if (tasks.length > 0) await alone(home, () => replaceFile(recordOf(home, id), JSON.stringify(unmarked)));
}

/** Marks the tasks whose work has landed since the last pass, and tells of each. It is safe at any time. */
export async function writeBack(home: Home, env: Env, pass: Pass = {}): Promise<Repair[]> {
  const done: Repair[] = [];
  for (const id of namesIn(home.path('write-back'))) {
    if (id.includes('.') || (pass.board && pass.board.id !== id)) continue;
    try {
      done.push(...(await markArrivals(pass.board ?? new BoardFolder(home, id), env, pass)));
    } catch (error) {
      pass.signal?.throwIfAborted();
      done.push({ run: id, action: 'unmarked', message: `Its tasks cannot be marked now: ${messageOf(error)}` });
    }
  }
  return done;
}

async function markArrivals(board: BoardFolder, env: Env, { task: only, online, signal }: Pass): Promise<Repair[]> {
  const { home, id } = board;
  const path = recordOf(home, id);
  if (!board.has('spec')) await rm(path, { force: true });
  const before = readRecord<Unmarked>(path);
  if (!before) return [];

  const works = new Works(home, env);
  const waiting = new Set(before.tasks.filter((task) => only === undefined || task === only));
  const arrivals = new Arrivals(board, works, env, online);
  const files = new Map(board.spec.tasks.map(({ id, file }) => [id, file]));
  const landed = new Map<BoardTask['id'], string>();
  for (const task of arrivals.board.tasks) {
    const commit = waiting.has(task.id) && (await arrivals.commitOf(task, files.get(task.id)));
    signal?.throwIfAborted();
    if (commit) landed.set(task.id, commit);
  }
  await works.landings.remember();
  if (landed.size === 0) return [];

  // Each task is marked once, so that a person can open it again.
  return alone(home, async () => {
    const { tag, tasks } = readRecord<Unmarked>(path) ?? { tasks: [] };
    const left = new Set(tasks);
    const done: Repair[] = [];
    for (const task of board.spec.tasks) {
      const commit = left.has(task.id) && landed.get(task.id);
      if (!commit) continue;
      const { markFinished } = await import('../config/write-back.js');
      // A file that is missing or broken now may be back later, as when its user returns from another branch.
      const why = await markFinished(task, commit, tag).catch((error) => {
        if (codeOf(error) === undefined) throw error;
        return error as Error;
      });
      if (!(why instanceof Error)) left.delete(task.id);
      const message = why
        ? `${task.id} is done, but is not marked in ${task.file}: ${messageOf(why)}`
        : `Marked ${task.id} finished in ${task.file}, as of ${short(commit)}.`;
      done.push({ run: id, action: why ? 'unmarked' : 'marked', message });
      await board.warnOf(task.id, why ? { kind: 'not_marked', message } : undefined);
    }
    await (left.size > 0 ? replaceFile(path, JSON.stringify({ tag, tasks: [...left] })) : rm(path, { force: true }));
    return done;
  });
}
