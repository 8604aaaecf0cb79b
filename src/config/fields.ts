// The kinds of value that gaffer.toml and tasks are made of. Each message continues a sentence that starts with the key.
import * as z from 'zod';
import { DURATION_FORMS, readDuration } from './duration.js';
import { quoted, suggestion } from './validate.js';

/** Node's timers fire at once when set for 25 days or more. */
const LONGEST_DAYS = 24;
const LONGEST_NAME = 200;

const must =
  (what: string) =>
  ({ input }: { input?: unknown }) =>
    input === undefined ? `is missing. It must be ${what}.` : `must be ${what}, not ${shown(input)}.`;

function shown(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return 'a list';
  if (value instanceof Date) return 'a date';
  return typeof value === 'object' && value !== null ? 'a table' : String(value);
}

export const table = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error(issue) {
      const known = Object.keys(shape);
      if (issue.code !== 'unrecognized_keys') return must(`a table of keys (${known.join(', ')})`)(issue);
      const [key = ''] = issue.keys;
      return `unknown key ${quoted(key)}.${suggestion(key, known) || ` The keys here are ${known.join(', ')}.`}`;
    },
  });

/** Any text that a process can be given. */
export const anyText = z
  .string({ error: must('text, in quotes') })
  .refine((value) => !value.includes('\0'), 'holds a NUL character. Remove it.');

export const text = anyText.refine((value) => value.trim() !== '', 'is blank. Fill it in.');

/** What something is called: one short line. Accents compare equal however they were typed. */
export const name = text
  .trim()
  .normalize()
  .max(LONGEST_NAME, `is longer than ${LONGEST_NAME} characters. Shorten it.`)
  .refine((value) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(value), 'must be one line of printable characters.');

export const pathInRepository = text
  .trim()
  .refine((path) => !/^(\/|~\/|[a-z]:[\\/])|(^|\/)\.\.(\/|$)/i.test(path), {
    error: must('a path inside the repository, relative to its top folder and without ".."'),
  })
  .refine((path) => !/^(\.\/*)+$|^(\.\/+)*\.git(\/|$)/i.test(path), {
    error: must('a path below the top folder and outside .git'),
  })
  .overwrite((path) => path.replace(/^(\.\/+)+/, ''));

export const oneOf = <const Words extends readonly string[]>(words: Words) =>
  z.enum(words, {
    error: (issue) =>
      must(`one of ${words.join(', ')}`)(issue) +
      (typeof issue.input === 'string' ? suggestion(issue.input, words) : ''),
  });

/** Flags give numbers as text, and people quote them in files. */
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value), schema);

export const wholeNumber = (least: number) =>
  numeric(z.int({ error: must(`a whole number from ${least}`) }).min(least));

/** In a task's YAML every value is text. */
export const yesOrNo = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|yes|false|no)$/i.test(value) ? /^[ty]/i.test(value) : value),
  z.boolean({ error: must('true or false') }),
);

const amount = numeric(z.number({ error: must('a number above 0') }).positive());

export const budget = z.union([amount, z.literal('none')], { error: must('a number of dollars above 0, or "none"') });

const notDuration = must(`a duration (${DURATION_FORMS})`);

export const duration = z.union([z.string(), z.number()], { error: notDuration }).transform((input, context) => {
  const ms = readDuration(input);
  if (ms !== undefined && ms <= LONGEST_DAYS * 86_400_000) return ms;
  context.addIssue((ms === undefined ? notDuration : must(`${LONGEST_DAYS} days or less`))({ input }));
  return z.NEVER;
});

export const positiveDuration = duration.refine((ms) => ms > 0, 'must be longer than 0 seconds.');

export const hostTimeout = z.union([z.literal('none'), positiveDuration], {
  error: must(`a duration above 0 (${DURATION_FORMS}), or "none"`),
});

/** A list, or its only item. Text that holds `separator` may mean several items, so it is not guessed at. */
export const listOf = <Item extends z.ZodType>(item: Item, separator: RegExp | null = /,\s|\n./) =>
  z
    .preprocess((value, context) => {
      if (typeof value === 'string' && separator?.test(value)) {
        context.addIssue(`could be one item or several: ${quoted(value)}. Write a list, such as ["a", "b"].`);
      }
      return Array.isArray(value) ? value : [value];
    }, z.array(item))
    .default(() => []);
