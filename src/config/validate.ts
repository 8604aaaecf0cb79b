import { distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { GafferError, invalidInput } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';

export type KeyPath = readonly PropertyKey[];

/** Says where a key was written, such as "gaffer.toml:12". */
export type Locate = (path: KeyPath) => string;

const PROBLEMS_SHOWN = 10;

export const NOT_JSON = { problem: 'not valid JSON', advice: 'Look for a missing comma, quote or bracket.' };

export const invalid = (where: string, problem: string): GafferError => invalidInput(`${where}: ${problem}`);

export const tooMany = (where: string, things: string, limit: number): GafferError =>
  invalid(where, `its ${things} are over the limit of ${limit.toLocaleString('en')}. Split it.`);

export const nestedTooDeep = (where: string): GafferError =>
  invalid(where, `this is nested deeper than the limit of ${LIMITS.nesting} levels. Flatten it.`);

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A user's value for a message: short, and free of control codes. */
export function quoted(value: string): string {
  const escaped = JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
  return escaped.replace(/\p{Cc}/gu, '\uFFFD');
}

/** ` Did you mean "x"?` when one of the words is near enough, else nothing. */
export function suggestion(typed: string, words: Iterable<string>): string {
  let nearest = '';
  let least = Math.min(3, Math.max(2, Math.floor(typed.length / 3))) + 1;
  for (const word of words) {
    const [a, b] = [typed.toLowerCase(), word.toLowerCase()];
    const edits = a.startsWith(b) || b.startsWith(a) ? Math.min(2, distance(a, b)) : distance(a, b);
    if (edits < least) [nearest, least] = [word, edits];
  }
  return nearest && ` Did you mean ${quoted(nearest)}?`;
}

/** Parses with a schema, or throws one line for each problem: where, what, and what to do. */
export function validate<T>(schema: z.ZodType<T>, input: unknown, locate: Locate): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // A misspelt key comes first: it is often why another one is missing.
  const issues = result.error.issues.toSorted((a, b) => Number(isUnknownKey(b)) - Number(isUnknownKey(a)));
  const lines = issues.slice(0, PROBLEMS_SHOWN).map((issue) => describe(issue, locate));
  if (issues.length > lines.length) lines.push(`… and ${issues.length - lines.length} more.`);
  throw new GafferError('invalid_input', lines.join('\n'));
}

const isUnknownKey = (issue: z.core.$ZodIssue) => issue.code === 'unrecognized_keys';

function describe(issue: z.core.$ZodIssue, locate: Locate): string {
  if (isUnknownKey(issue)) return `${locate([...issue.path, ...issue.keys.slice(0, 1)])}: ${issue.message}`;
  const where = locate(issue.path);
  // A flag is its own key.
  const key = issue.path.length === 0 || where.startsWith('--') ? '' : `${keyName(issue.path)} `;
  return `${where}: ${key}${issue.message}`;
}

function keyName(path: KeyPath): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  return `"${name.replace(/^\./, '')}"`;
}
