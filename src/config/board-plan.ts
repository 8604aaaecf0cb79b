import type { DeliveryMode } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { invalid, quoted, suggestion, tooMany } from './validate.js';

/** Says where a task was written or, without one, where the board was. */
type Place = (task?: Task) => string;

type Node = Pick<Task, 'id' | 'needs'>;

const CYCLE_SHOWN = 12;

/** The tasks as written, except that a task's needs are brought ahead of it. Refuses a board that cannot be run. */
export function planBoard(tasks: Task[], deliver: DeliveryMode, place: Place = () => 'The board'): Task[] {
  checkBoardSize(tasks.length, place());
  const finished = new Set(tasks.filter((task) => task.finished).map(({ id }) => id));
  const dependent = tasks.find((task) => !task.finished && task.needs.some((id) => !finished.has(id)));
  if (dependent && deliver === 'pr') {
    throw invalid(
      place(dependent),
      `${quoted(dependent.id)} has "needs", but pull requests cannot build on each other. Use --deliver branch or merge, or --one-pr.`,
    );
  }
  return needsFirst(tasks, place);
}

export function checkBoardSize(count: number, where: string): void {
  if (count === 0) {
    throw invalid(where, 'there are no tasks. A board is a folder of task files, or a YAML file with a "tasks:" list.');
  }
  if (count > LIMITS.boardTasks) throw tooMany(where, `${count.toLocaleString('en')} tasks`, LIMITS.boardTasks);
}

function indexById<T extends Node>(tasks: T[], place: (task: T) => string): Map<string, T> {
  const byId = new Map<string, T>();
  for (const task of tasks) {
    const first = byId.get(task.id);
    if (first) {
      throw invalid(
        place(task),
        `the id ${quoted(task.id)} is repeated (see ${place(first)}). Give each its own "id".`,
      );
    }
    byId.set(task.id, task);
  }
  return byId;
}

/** Depth first, on a stack of our own: a long chain would overflow the real one. */
export function needsFirst<T extends Node>(tasks: T[], place: (task: T) => string): T[] {
  const byId = indexById(tasks, place);
  const ordered = new Set<T>();
  const entered = new Set<T>();
  for (const root of byId.values()) {
    const trail = [{ task: root, next: 0 }];
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      entered.add(step.task);
      const id = step.task.needs[step.next++];
      if (id === undefined) {
        ordered.add(step.task);
        trail.pop();
        continue;
      }
      const need = byId.get(id);
      if (!need) throw invalid(place(step.task), unknownNeed(step.task, id, byId.keys()));
      if (ordered.has(need)) continue;
      if (entered.has(need)) throw invalid(place(need), cycle([...trail.map(({ task }) => task.id), id]));
      trail.push({ task: need, next: 0 });
    }
  }
  return [...ordered];
}

function unknownNeed(task: Node, id: string, ids: Iterable<string>): string {
  const others = [...ids].filter((other) => other !== task.id);
  const fix = suggestion(id, others) || ' Add that task, or take it out of "needs".';
  return `${quoted(task.id)} needs the unknown id ${quoted(id)}.${fix}`;
}

function cycle(trail: string[]): string {
  const ids = trail.slice(trail.indexOf(trail.at(-1) as string));
  const shown = ids.length > CYCLE_SHOWN ? [...ids.slice(0, CYCLE_SHOWN - 3), '…', ...ids.slice(-2)] : ids;
  return `"needs" form a cycle: ${shown.join(' → ')}. Remove one of them.`;
}
