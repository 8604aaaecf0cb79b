import * as z from 'zod';
import { MOST_JOBS } from '../domain/board.js';
import type { RawBoard } from '../domain/board-interface.js';
import { DELIVERY_MODES } from '../domain/config.js';
import { isObject } from '../domain/is-object.js';
import { assertNoCredentials, isUrl } from '../domain/repo-name.js';
import type { Task } from '../domain/task.js';
import { clip, some } from '../domain/text.js';
import type { RawFollowUp, RawStart } from '../domain/workflow-interface.js';
import { budget, name, table, text } from './fields.js';
import { parseTask } from './task-schema.js';
import { validate } from './validate.js';

const LONGEST_REPO = 1000;

const textOrNumber = z.union([text, z.number()], { error: 'must be text or a number.' });

const flag = z.boolean({ error: 'must be true or false.' }).optional();

const dollars = budget.optional();

const startKeys = {
  repo: text
    .max(LONGEST_REPO, `is longer than ${LONGEST_REPO} characters.`)
    .refine((repo) => isUrl(repo) || repo.startsWith('/'), "must be a URL, or a checkout's absolute path on its host."),
  task: z.looseObject({}, { error: 'must be a table such as {"id": "T-1", "prompt": "…"}.' }),
  base: name.nullish(),
  overrides: table({
    agent: text.optional(),
    model: text.optional(),
    budget: dollars,
    checks: z.array(text, { error: 'must be a list of commands.' }).optional(),
    timeout: textOrNumber.optional(),
    rounds: textOrNumber.optional(),
    deliver: text.optional(),
    // Whoever reaches Temporal must not undo what the host's owner has written.
    sandbox: flag
      .nullable()
      .transform((isOn) => (isOn === false ? null : isOn))
      .optional(),
    squash: flag,
    examine: flag,
    rivals: textOrNumber.optional(),
  }).optional(),
  preflight: flag,
  after: z.array(z.string().regex(/^[0-9a-f]{40,64}$/, "must be a commit's full id.")).optional(),
  board: table({
    id: name,
    workflowId: text.optional(),
    needs: z
      .array(table({ id: name, title: z.string(), summary: z.string().nullable(), commit: text.nullable() }))
      .optional(),
  }).optional(),
  hostTimeout: z.number().positive().optional(),
  again: table({ run: name, text: z.string().optional() }).optional(),
};
const { repo, base, overrides, preflight } = startKeys;

const Start = table(startKeys);
const takeExam = z.union([z.literal(true), z.array(text)], { error: 'must be true, or a list of files.' }).optional();
const Retry = table({
  repo,
  retry: text,
  text: text.optional(),
  only: flag,
  accept: flag,
  choose: flag,
  takeExam,
  overrides,
});
const Merge = table({
  repo,
  merge: z.array(text, { error: 'must be a list of runs, tasks or boards.' }),
  verified: flag,
  squash: flag,
  base: name.optional(),
}).refine(({ merge, verified }) => merge.length > 0 || verified, {
  path: ['merge'],
  error: 'must name something to merge.',
});
const Board = table({
  ...{ repo, base, overrides, preflight },
  tasks: z.array(startKeys.task, { error: 'must be a list of tasks.' }),
  jobs: z
    .int('must be a whole number.')
    .min(1, 'must be 1 or more.')
    .max(MOST_JOBS, `must be ${MOST_JOBS} at most.`)
    .optional(),
  totalBudget: dollars,
});

/** Validates a start that came through Temporal. */
export function parseStart(input: unknown): RawStart & { task: Task } {
  const { base, ...start } = validate(Start, input, () => 'The input');
  assertNoCredentials(start.repo);
  return { ...start, task: taskIn(start.task), base: base ?? undefined };
}

/** The same for anything that `runTask` may be asked. A retry or a merge is shown as `task` until it has a run. */
export function parseRequest(
  input: unknown,
): (RawFollowUp & { task: Pick<Task, 'id' | 'title'> }) | ReturnType<typeof parseStart> {
  if (!(isObject(input) && ('retry' in input || 'merge' in input))) return parseStart(input);
  const asked = validate<RawFollowUp>('retry' in input ? Retry : Merge, input, () => 'The input');
  assertNoCredentials(asked.repo);
  const [id, title] =
    'retry' in asked
      ? [asked.retry, `Retry ${asked.retry}`]
      : ['merge', `Merge ${some(asked.merge) || 'verified work'}`];
  return { ...asked, task: { id: clip(id, 200), title: clip(title, 200) } };
}

export function parseBoardStart(input: unknown): Omit<RawBoard, 'tasks'> & { tasks: Task[] } {
  const { base, ...start } = validate(Board, input, () => 'The input');
  assertNoCredentials(start.repo);
  return { ...start, tasks: start.tasks.map(taskIn), base: base ?? undefined };
}

function taskIn(given: unknown): Task {
  // The path of a file on the starter's machine means nothing here.
  const { file: _, ...task } = parseTask(given);
  return task;
}

const id = z.string().min(1).max(1000);
const runId = z.string().regex(/^[a-z0-9]{1,64}$/);
const hostQueue = id.startsWith('gaffer-host-');
const list = z.array(z.looseObject({}));

/** As much of a ticket as a workflow acts on before the run's host has confirmed it. */
const Ticketed = z.strictObject({
  admitted: z.looseObject({
    run: z.looseObject({
      id: runId,
      workflowId: id,
      task: z.object({ id, title: z.string() }),
      repo: z.string(),
      host: z.string(),
      base: z.object({ ref: z.string(), commit: z.string() }),
      phase: z.string(),
      round: z.int(),
      rounds: z.int().positive(),
      startedAt: z.iso.datetime(),
      deadline: z.iso.datetime(),
      deliver: z.enum(DELIVERY_MODES),
      checks: list,
      findings: list,
      warnings: list,
      usage: z.looseObject({}),
    }),
    queue: hostQueue,
    superviseEvery: z.number().positive().nullable(),
    mergeQueue: id.nullable(),
    board: id.nullable(),
  }),
});

export const ticketIn = (input: unknown) => Ticketed.safeParse(input).data?.admitted;

const ForOutcome = z.strictObject({ outcomeOf: z.strictObject({ id: runId, queue: hostQueue }) });

export const outcomeWantedIn = (input: unknown) => ForOutcome.safeParse(input).data?.outcomeOf;
