import * as z from 'zod';
import { type Answer, jsonSchemaOf, listOf, parseAnswer } from './answer.js';

const Comparison = z.object({
  exam: listOf(z.object({ file: z.string(), upheld: z.boolean() }))
    .nullish()
    .describe('For each failing test, by its heading: whether it is right about the task.'),
  ranking: listOf(z.string()).nullish().describe('All the attempts, best first, as in "attempt-2".'),
  reason: z.string().nullish().describe('Why the first is the best, in one sentence.'),
});
export type Comparison = z.infer<typeof Comparison>;

export const comparisonSchema = jsonSchemaOf(Comparison);

export const parseComparison = (turn: Answer) => parseAnswer(Comparison, turn);
