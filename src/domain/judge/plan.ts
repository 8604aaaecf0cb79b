import * as z from 'zod';
import { jsonSchemaOf, listOf, nonBlank } from './answer.js';

const MOST_TASKS = 200;

const texts = listOf(nonBlank).nullish();

/** What a planner writes is run later, so a key that is not known here, such as a command, is refused and not dropped. */
const only = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `"${issue.keys[0]}" is not allowed. A plan holds no command, and the keys here are ${Object.keys(shape).join(', ')}.`
        : undefined,
  });

export const PlanAnswer = only({
  tasks: listOf(
    only({
      id: z
        .string()
        .regex(/^[A-Za-z0-9][A-Za-z0-9._-]{0,59}$/, 'must be up to 60 letters, digits, dots, dashes and underscores')
        .describe('A word for the goal and a number, such as WEEK-1. It names the file of the task.'),
      title: nonBlank.describe("One line, fit for a commit's subject."),
      prompt: nonBlank.describe('The task, in Markdown.'),
      needs: texts.describe('The ids of the tasks that must be done first.'),
      paths: texts.describe("Globs, from the repository's root."),
      changes_tests: texts.describe('Globs for the existing tests whose expectations the task must change.'),
      regression_test: z.boolean().nullish().describe('True for a fix that must bring a test which fails without it.'),
      done_when: only({ files: texts, symbols: texts }).nullish(),
    }),
  ).refine((tasks) => tasks.length <= MOST_TASKS, `must be ${MOST_TASKS} or fewer`),
  questions: texts,
});
export type PlanAnswer = z.infer<typeof PlanAnswer>;

export const planSchema = jsonSchemaOf(PlanAnswer);
