import { planBoard } from '../../config/board-plan.js';
import { completeTask, TaskFields } from '../../config/task-schema.js';
import { validate } from '../../config/validate.js';
import { codeOf, messageOf } from '../../domain/errors.js';
import { type Answer, type Parsed, parseAnswer, refuse } from '../../domain/judge/answer.js';
import { PlanAnswer } from '../../domain/judge/plan.js';
import type { Task } from '../../domain/task.js';
import { some } from '../../domain/text.js';
import type { Git } from '../../git/git.js';
import { findSymbol } from '../checks/symbols.js';

/** A plan that can be run. Its tasks have their needs first. */
export interface SoundPlan {
  tasks: Task[];
  questions: string[];
}

/** Holds a planner's answer to the rules of a board, and to the repository as it is at `base`. */
export async function examinePlan(answer: Answer, git: Git, base: string): Promise<Parsed<SoundPlan>> {
  const parsed = parseAnswer(PlanAnswer, answer);
  if ('violations' in parsed) return parsed;
  const questions = parsed.value.questions ?? [];
  if (parsed.value.tasks.length === 0) {
    return questions.length > 0 ? { value: { tasks: [], questions } } : refuse(['There are no tasks.']);
  }

  const violations = clashingNames(parsed.value.tasks.map(({ id }) => id));
  const orViolation = <T>(make: () => T[]): T[] => {
    try {
      return make();
    } catch (error) {
      if (codeOf(error) !== 'invalid_input') throw error;
      violations.push(messageOf(error));
      return [];
    }
  };
  const given = parsed.value.tasks.flatMap((task) => orViolation(() => [asTask(task)]));
  // With a task missing, those that need it would be blamed.
  const whole = given.length === parsed.value.tasks.length;
  const tasks = whole ? orViolation(() => planBoard(given, 'merge', () => 'tasks')) : [];
  violations.push(...(await doneTooSoon(given, git, base)));
  return violations.length > 0 ? refuse(violations) : { value: { tasks, questions } };
}

function asTask({
  needs,
  paths,
  changes_tests,
  regression_test,
  done_when,
  ...task
}: PlanAnswer['tasks'][number]): Task {
  const fields = {
    ...task,
    needs: needs ?? [],
    ...(paths?.length && { paths }),
    ...(changes_tests?.length && { changes_tests }),
    ...(regression_test && { regression_test }),
    done_when: { files: done_when?.files ?? [], symbols: done_when?.symbols ?? [] },
  };
  return completeTask(validate(TaskFields, fields, () => task.id));
}

/** An id names a file, on a disk that may not tell capitals from small letters. */
function clashingNames(ids: string[]): string[] {
  return ids.flatMap((id, index) => {
    if (/^readme(\.|$)/i.test(id)) return `The id "${id}" is taken. Choose another.`;
    const twin = ids.slice(0, index).find((other) => other !== id && other.toLowerCase() === id.toLowerCase());
    return twin ? `The ids "${twin}" and "${id}" differ only in case.` : [];
  });
}

const itemsOf = ({ done_when: { files, symbols } }: Task) => [
  ...files.map((name) => ({ kind: 'file', name })),
  ...symbols.map((name) => ({ kind: 'symbol', name })),
];

/** A task whose `done_when` holds when it starts is closed unworked. Under merge, any other task may land before it. */
async function doneTooSoon(tasks: Task[], git: Git, base: string): Promise<string[]> {
  const violations: string[] = [];
  for (const task of tasks) {
    const items = itemsOf(task);
    const missing = [];
    for (const { kind, name } of items) {
      const found = kind === 'file' ? (await git.resolve(`${base}:${name}`))[0] : await findSymbol(git, base, name);
      if (!found) missing.push({ kind, name });
    }
    const others = tasks.filter((other) => other !== task && !neededBy(other, tasks).has(task.id)).flatMap(itemsOf);
    const own = missing.filter((item) => !others.some(({ kind, name }) => kind === item.kind && name === item.name));
    if (items.length === 0 || own.length > 0) continue;
    const when = missing.length === 0 ? 'already holds on the base' : 'would hold once another task is done';
    const names = some(items.map(({ name }) => name));
    violations.push(
      `${task.id}: its done_when (${names}) ${when}, so the task would be closed with nothing done. Name something that only this task adds, or leave done_when empty.`,
    );
  }
  return violations;
}

/** The ids of all that a task waits for, directly or not. */
function neededBy(task: Task, tasks: Task[]): Set<string> {
  const needs = new Set(task.needs);
  for (const id of needs) for (const need of tasks.find((other) => other.id === id)?.needs ?? []) needs.add(need);
  return needs;
}
