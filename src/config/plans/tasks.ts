import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { inMiB, LIMITS } from '../../domain/limits.js';
import type { Task } from '../../domain/task.js';
import { plural, some } from '../../domain/text.js';
import { checkBoardSize } from '../board-plan.js';
import { completeTask, TaskFields } from '../task-schema.js';
import { readText } from '../text-file.js';
import { invalid, validate } from '../validate.js';
import { oneAfterAnother, throughParents } from './order.js';
import { groupedBy, type Plan, type PlanEntry, paragraphs, placeOf } from './plan.js';

/** The files that these tools keep beside a plan, to say what it is for. */
export const COMPANIONS = ['spec.md', 'requirements.md', 'proposal.md', 'plan.md', 'design.md'];

/** A plan's entries as Gaffer's tasks, each with the place where it was written, and what the user should know. */
export async function tasksOf(plan: Plan, path: string): Promise<{ tasks: Map<Task, string>; notes: string[] }> {
  if (plan.entries.length > 0) checkBoardSize(plan.entries.length, path);
  const { entries, epics } = throughParents(plan.isOrdered ? oneAfterAnother(plan.entries) : plan.entries);
  const kept = withoutPassedOver(entries);
  const places = new Map(kept.map((entry, place) => [entry.id, { place, ...entry }]));
  const open = kept.filter(({ state }) => state === 'open');
  const shared = await backgroundOf(plan, path);
  const backgrounds = ({ parent = '' }: PlanEntry): string[] => {
    const epic = epics.get(parent);
    return epic ? [...backgrounds(epic), `It is part of ${parent}: ${epic.title}`, epic.body] : [shared];
  };
  if (open.flatMap(backgrounds).reduce((size, text) => size + text.length, 0) > LIMITS.boardBytes) {
    throw invalid(
      path,
      `with their background, the tasks are over the limit of ${inMiB(LIMITS.boardBytes)}. Split it.`,
    );
  }

  const tasks = kept.map((entry, place) => {
    const finished = entry.state === 'finished';
    // Work that is finished waits for nothing, and a cycle in its past is no reason to refuse the plan.
    const needs = entry.needs.filter((id) => {
      const need = places.get(id);
      return need && id !== entry.id && (!finished || (need.state === 'finished' && need.place < place));
    });
    const background = finished ? '' : paragraphs(...backgrounds(entry));
    const more = finished ? { finished: 'yes' } : background && { background };
    const fields = { id: entry.id, title: entry.title.trim() || entry.id, prompt: promptOf(entry), needs, ...more };
    const task: Task = { ...completeTask(validate(TaskFields, fields, () => placeOf(entry))), format: plan.format };
    if (entry.formerId) task.formerId = entry.formerId;
    if (!/^\/(dev|proc)\//.test(entry.file)) task.file = resolve(entry.file);
    return [task, placeOf(entry)] as const;
  });

  const passedOver = entries.filter(({ id }) => !places.has(id)).map(({ id }) => id);
  const absent = [...new Set(open.flatMap(({ needs }) => needs).filter((id) => !places.has(id)))];
  const notes = [
    `Read ${path} in the ${plan.format} format: ${plural(open.length, 'task')} to do, ${kept.length - open.length} finished.`,
    ...(plan.notes ?? []),
    ...(epics.size > 0 ? [`Epics get no coder, and are their children's background: ${some([...epics.keys()])}.`] : []),
    ...(passedOver.length > 0 ? [`Cancelled, put off, or waiting for what is put off: ${some(passedOver)}.`] : []),
    ...(absent.length > 0 ? [`Needed, but not in the plan, so not waited for: ${some(absent)}.`] : []),
  ];
  return { tasks: new Map(tasks), notes };
}

/** Kiro's text for a task begins with its title. */
export const promptOf = ({ title, body, id }: PlanEntry): string =>
  (body.trimStart().split('\n', 1)[0]?.endsWith(`] ${title}`) ? body.trim() : paragraphs(title, body)) || id;

function withoutPassedOver(entries: PlanEntry[]): PlanEntry[] {
  const putOff = new Set(entries.filter(({ state }) => state === 'deferred').map(({ id }) => id));
  const dependents = groupedBy(entries, ({ state, needs }) => (state === 'open' ? needs : []));
  // A set's loop also visits what is added during it.
  for (const id of putOff) for (const dependent of dependents.get(id) ?? []) putOff.add(dependent.id);
  return entries.filter(({ id, state }) => state !== 'dropped' && !putOff.has(id));
}

export async function backgroundOf({ format, background }: Plan, path: string): Promise<string> {
  const beside = format === 'Backlog.md' ? [] : COMPANIONS.filter((name) => name !== basename(path));
  const parts = [background];
  for (const name of beside) {
    const file = join(dirname(path), name);
    if (existsSync(file)) parts.push(`From ${name}:`, await readText(file, LIMITS.taskBytes));
  }
  return paragraphs(...parts);
}
