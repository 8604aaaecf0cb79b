import * as z from 'zod';
import { DELIVERY_MODES } from '../domain/config.js';
import { assertNoCredentials, isUrl } from '../domain/repo-name.js';
import type { Task } from '../domain/task.js';
import type { RawStart } from '../domain/workflow-interface.js';
import { name, table, text } from './fields.js';
import { parseTask } from './task-schema.js';
import { validate } from './validate.js';

const LONGEST_REPO = 1000;

const textOrNumber = z.union([text, z.number()], { error: 'must be text or a number.' });

const Start = table({
  repo: text
    .max(LONGEST_REPO, `is longer than ${LONGEST_REPO} characters.`)
    .refine((repo) => isUrl(repo) || repo.startsWith('/'), "must be a URL, or a checkout's absolute path on its host."),
  task: z.looseObject({}, { error: 'must be a table such as {"id": "T-1", "prompt": "…"}.' }),
  base: name.nullish(),
  overrides: table({
    agent: text.optional(),
    checks: z.array(text, { error: 'must be a list of commands.' }).optional(),
    timeout: textOrNumber.optional(),
    rounds: textOrNumber.optional(),
    deliver: text.optional(),
  }).optional(),
  preflight: z.boolean({ error: 'must be true or false.' }).optional(),
  after: z.array(z.string().regex(/^[0-9a-f]{40,64}$/, "must be a commit's full id.")).optional(),
  board: table({ id: name, workflowId: text }).optional(),
});

/** Validates a start that came through Temporal. */
export function parseStart(input: unknown): RawStart & { task: Task } {
  const { base, ...start } = validate(Start, input, () => 'The input');
  assertNoCredentials(start.repo);
  // The path of a file on the starter's machine means nothing here.
  const { file: _, ...task } = parseTask(start.task);
  return { ...start, task, base: base ?? undefined };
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
