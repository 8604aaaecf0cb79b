import type { Overrides } from '../domain/config.js';
import { GafferError } from '../domain/errors.js';
import { STATUSES } from '../domain/outcome.js';
import type { ListOptions, RepoOptions, ReviewOptions, StartOptions } from './api.js';
import type { BoardOptions } from './board.js';
import type { GcOptions } from './upkeep.js';

type Rule = [expected: string, holds: (value: unknown) => boolean];
type Rules<Options> = Record<keyof Options, Rule>;

const text: Rule = ['a string', (value) => typeof value === 'string'];
const texts: Rule = ['an array of strings', (value) => Array.isArray(value) && value.every(text[1])];
const flag: Rule = ['true or false', (value) => typeof value === 'boolean'];
const signal: Rule = ['an AbortSignal', (value) => value instanceof AbortSignal];
/** It has a schema of its own, further in. */
const later: Rule = ['', () => true];

const overrides: Rules<Overrides> = { agent: later, checks: texts, timeout: later, rounds: later, deliver: later };
const repo: Rules<RepoOptions> = { ...overrides, repo: text, base: text, config: text, signal };
const board: Rules<BoardOptions> = { ...repo, tasks: later, jobs: later, preflight: flag };

const RULES: Record<PropertyKey, Record<string, Rule> | undefined> = {
  start: { ...repo, task: later, preflight: flag } satisfies Rules<StartOptions>,
  review: { ...repo, task: later, ref: text } satisfies Rules<ReviewOptions>,
  retry: { ...overrides, text, signal },
  board,
  planBoard: board,
  gc: { olderThan: later, dryRun: flag } satisfies Rules<GcOptions>,
  up: { repos: texts },
  down: { repos: texts },
  list: {
    limit: ['a number, 0 or more', (value) => typeof value === 'number' && value >= 0],
    status: [`one of active, ${STATUSES.join(', ')}`, (value) => ['active', ...STATUSES].includes(value as string)],
    signal,
  } satisfies Rules<ListOptions>,
};

const REQUIRED: Record<PropertyKey, string> = { start: 'task', review: 'base', board: 'tasks', planBoard: 'tasks' };
const TAKE_TEXT = new Set<PropertyKey>(['get', 'getBoard', 'settle', 'steer']);

/** For callers without types. A misspelt `checks` that was passed over would ship unchecked work. */
export function checkArguments(call: PropertyKey, [first]: unknown[]): void {
  const invalid = (problem: string) => new GafferError('invalid_input', `${String(call)}(): ${problem}.`);
  if (TAKE_TEXT.has(call) && typeof first !== 'string') throw invalid('the first argument must be a string');
  const rules = RULES[call];
  if (!rules) return;
  if (first !== undefined && (typeof first !== 'object' || !first)) throw invalid('give an object of options');

  const given = new Map(Object.entries(first ?? {}).filter(([, value]) => value !== undefined));
  for (const [key, value] of given) {
    if (!Object.hasOwn(rules, key)) {
      throw invalid(`unknown option ${JSON.stringify(key)}. The options are ${Object.keys(rules).sort().join(', ')}`);
    }
    const [expected, holds] = rules[key] as Rule;
    if (!holds(value)) throw invalid(`"${key}" must be ${expected}`);
  }
  const required = REQUIRED[call];
  if (required && !given.has(required)) throw invalid(`"${required}" is missing`);
}
