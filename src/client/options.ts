// For callers without types: a misspelt `checks` that was passed over would ship unchecked work.

import { types } from 'node:util';
import * as z from 'zod/mini';
import { invalidInput } from '../domain/errors.js';
import { isObject } from '../domain/is-object.js';
import { STATUSES } from '../domain/outcome.js';
import type { AcceptOptions, ListOptions, RetryOptions, ReviewOptions, StartOptions, TakeoverOptions } from './api.js';
import type { BoardOptions, BoardRetryOptions } from './board.js';
import type { MergeOptions } from './merge.js';
import type { PlanOptions } from './plan.js';
import type { GcOptions } from './upkeep.js';
import type { StopWatchOptions, WatchOptions } from './watch.js';

const must = (what: string) => (issue: { input?: unknown }) =>
  issue.input === undefined ? 'is missing' : `must be ${what}`;
const string = z.string({ error: must('a string') });
const text = z.optional(string);
const texts = z.optional(z.array(z.string('must be an array of strings'), 'must be an array of strings'));
const flag = z.optional(z.boolean('must be true or false'));
const signal = z.optional(z.instanceof(AbortSignal, { error: 'must be an AbortSignal' }));
/** These have schemas of their own in src/config, which flags and files pass through too. */
const required = z.custom((value) => value !== undefined, 'is missing');
const optional = z.optional(z.unknown());

const options = <Given>(shape: Record<keyof Given, z.ZodMiniType>) =>
  z.prefault(
    z.strictObject(shape as z.core.$ZodShape, {
      error: (issue) =>
        issue.code === 'unrecognized_keys'
          ? `unknown option "${issue.keys[0]}". The options are ${Object.keys(shape).sort().join(', ')}`
          : 'give an object of options',
    }),
    {},
  );

const overrides = {
  agent: optional,
  model: text,
  budget: optional,
  checks: texts,
  timeout: optional,
  rounds: optional,
  deliver: optional,
  sandbox: flag,
  squash: flag,
  examine: flag,
  rivals: optional,
};
const repo = { ...overrides, repo: text, base: text, config: text, signal };
const WHOLE = 'must be a whole number, 1 or more';
const DESCRIPTORS = 'must be three file descriptors';
const statuses = ['active', ...STATUSES];

const takeExam = z.optional(z.union([z.literal(true), z.array(z.string())], 'must be true, or an array of files'));
const name = z.string('the first argument must be a string');
const service = options({ repos: texts, atLogin: flag });
const board = options<BoardOptions>({
  ...repo,
  tasks: required,
  jobs: optional,
  totalBudget: optional,
  preflight: flag,
  onePr: flag,
  writeBack: flag,
});

const client = {
  get: name,
  getBoard: name,
  readPlan: name,
  target: name,
  settle: name,
  board,
  planBoard: board,
  up: service,
  down: service,
  start: options<StartOptions>({ ...repo, task: required, preflight: flag }),
  review: options<ReviewOptions>({
    ...repo,
    task: optional,
    ref: text,
    pr: z.optional(z.int(WHOLE).check(z.positive(WHOLE))),
    comment: flag,
  }),
  plan: options<PlanOptions>({ ...repo, goal: required, out: text }),
  watch: options<WatchOptions>({
    ...repo,
    label: string,
    every: optional,
    jobs: optional,
    totalBudget: optional,
    preflight: flag,
  }),
  stopWatch: options<StopWatchOptions>({ label: string, repo: text, signal }),
  merge: options<MergeOptions>({
    runs: z.optional(z.array(z.union([string, z.object({ run: string, commit: string })]), 'must be an array of runs')),
    ...{ board: text, verified: flag, repo: text, squash: flag, sandbox: flag, base: text, onRun: optional, signal },
  }),
  gc: options<GcOptions>({ olderThan: optional, dryRun: flag }),
  list: options<ListOptions>({
    limit: z.optional(z.custom((value) => typeof value === 'number' && value >= 0, 'must be a number, 0 or more')),
    since: z.optional(z.custom((value) => types.isDate(value) && !Number.isNaN(value.getTime()), 'must be a Date')),
    repo: text,
    status: z.optional(z.enum(statuses, `must be one of ${statuses.join(', ')}`)),
    signal,
  }),
};

/** The first argument of each call that is checked: the client's, a run's and a board's. */
export const FIRST_OF = {
  client,
  run: {
    readLog: name,
    steer: name,
    retry: options<RetryOptions>({ ...overrides, text, only: flag, takeExam, signal }),
    accept: options<AcceptOptions>({ ...overrides, only: flag, signal }),
    choose: options<AcceptOptions>({ ...overrides, only: flag, signal }),
    takeover: options<TakeoverOptions>({
      ...overrides,
      command: texts,
      stdio: z.optional(z.array(z.int(DESCRIPTORS), DESCRIPTORS).check(z.length(3, DESCRIPTORS))),
      onOpen: optional,
      only: flag,
      signal,
    }),
  },
  board: { retry: options<BoardRetryOptions>({ ...overrides, text, totalBudget: optional, signal }) },
};

export function checkArgument(call: string, schema: z.ZodMiniType, given: unknown): void {
  // An option that is undefined counts as left out, whatever its name.
  const defined = isObject(given)
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
    : given;
  const issue = schema.safeParse(defined).error?.issues.at(-1);
  if (!issue) return;
  const key = issue.path.length > 0 ? `"${String(issue.path[0])}" ` : '';
  throw invalidInput(`${call}(): ${key}${issue.message}.`);
}
