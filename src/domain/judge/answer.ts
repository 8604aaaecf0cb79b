import * as z from 'zod';
import { messageOf } from '../errors.js';
import { fencesIn } from './fences.js';

export type Parsed<T> = { value: T } | { violations: string[] };

/** What an agent said last, and its native structured output if it has any. */
export interface Answer {
  answer: string;
  structured?: unknown;
}

const MAX_VIOLATIONS = 20;
const MAX_VIOLATION_LENGTH = 400;

export const nonBlank = z.string().refine((text) => text.trim() !== '', 'must not be blank');

/** A list that is read only a little past its first bad item: a million issues would overflow zod's stack. */
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess((list) => {
    if (!Array.isArray(list)) return list;
    const firstBad = list.findIndex((one) => !z.validate(item, one));
    return firstBad === -1 ? list : list.slice(0, firstBad + MAX_VIOLATIONS);
  }, z.array(item));

/** Reads an answer's JSON and checks its shape. */
export function parseAnswer<T>(shape: z.ZodType<T>, { answer, structured }: Answer): Parsed<T> {
  const json = structured === undefined || structured === null ? jsonIn(answer) : { value: structured };
  if ('violations' in json) return json;
  const parsed = shape.safeParse(json.value);
  if (parsed.success) return { value: parsed.data };
  return refuse(parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || 'answer'}: ${message}`));
}

/** Violations go into a prompt and an outcome, so they stay short however bad the answer is. */
export function refuse(violations: string[]): { violations: string[] } {
  const shown = violations
    .slice(0, MAX_VIOLATIONS)
    .map((text) => (text.length > MAX_VIOLATION_LENGTH ? `${text.slice(0, MAX_VIOLATION_LENGTH)}…` : text));
  return { violations: violations.length > shown.length ? [...shown, '… and more.'] : shown };
}

/** What a model is asked to write. It names no dialect, since agents' validators know different ones. */
export function jsonSchemaOf(shape: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...schema } = z.toJSONSchema(shape, { target: 'draft-7', io: 'input' });
  return { ...schema };
}

function jsonIn(text: string): Parsed<unknown> {
  if (text.trim() === '') return refuse(['The answer is empty.']);
  const fences = fencesIn(text);
  if (fences.length === 0) return parseJson(text, 'The answer has no json fence, and is not JSON itself');
  const last = fences.findLast(({ label }) => label === 'json' || label === '');
  if (!last) return refuse(['The answer has no fence that is labelled json or unlabelled.']);
  return parseJson(last.body, 'Only the last json or unlabelled fence is read, and it is not JSON');
}

function parseJson(text: string, problem: string): Parsed<unknown> {
  try {
    return { value: JSON.parse(text.trim()) };
  } catch (error) {
    return refuse([`${problem}: ${messageOf(error)}`]);
  }
}
