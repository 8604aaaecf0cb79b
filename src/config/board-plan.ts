import type { DeliveryMode } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import type { Task } from '../domain/task.js';
import { invalid, quoted, suggestion } from './validate.js';

/** Says where a task was written or, without one, where the board was. */
type Place = (task?: Task) => string;

const CYCLE_SHOWN = 12;

/** The tasks as written, except that a task's needs are brought ahead of it. Refuses a board that cannot be run. */
export function planBoard(tasks: Task[], deliver: DeliveryMode, place: Place = () => 'The board'): Task[] {
  checkBoardSize(tasks.length, place());
  const byId = indexById(tasks, place);
  const dependent = tasks.find((task) => !task.finished && task.needs.some((id) => !byId.get(id)?.finished));
  if (dependent && deliver === 'pr') {
    throw invalid(
      place(dependent),
      `${quoted(dependent.id)} has "needs", but pull requests cannot build on each other. Use --deliver branch or merge, or --one-pr.`,
    );
  }
  return needsFirst(byId, place);
}

export function checkBoardSize(count: number, where: string): void {
  if (count === 0) {
    throw invalid(where, 'there are no tasks. A board is a folder of task files, or a YAML file with a "tasks:" list.');
  }
  if (count > LIMITS.boardTasks) {
    const [found, limit] = [count, LIMITS.boardTasks].map((number) => number.toLocaleString('en'));
    throw invalid(where, `${found} tasks are over the limit of ${limit}. Split the board.`);
  }
}

function indexById(tasks: Task[], place: Place): Map<string, Task> {
  const byId = new Map<string, Task>();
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
function needsFirst(byId: Map<string, Task>, place: Place): Task[] {
  const ordered = new Set<Task>();
  const entered = new Set<Task>();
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

function unknownNeed(task: Task, id: string, ids: Iterable<string>): string {
  const others = [...ids].filter((other) => other !== task.id);
  const fix = suggestion(id, others) || ' Add that task, or take it out of "needs".';
  return `${quoted(task.id)} needs the unknown id ${quoted(id)}.${fix}`;
}

function cycle(trail: string[]): string {
  const ids = trail.slice(trail.indexOf(trail.at(-1) as string));
  const shown = ids.length > CYCLE_SHOWN ? [...ids.slice(0, CYCLE_SHOWN - 3), '…', ...ids.slice(-2)] : ids;
  return `"needs" form a cycle: ${shown.join(' → ')}. Remove one of them.`;
}
