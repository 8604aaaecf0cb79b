import * as z from 'zod';
import type { Review } from '../findings.js';
import { type Answer, jsonSchemaOf, listOf, nonBlank, type Parsed, parseAnswer, refuse } from './answer.js';
import { misruled, strayObjections } from './contradictions.js';
import { SEVERITIES } from './originals.js';

const ReviewAnswer = z.object({
  findings: listOf(
    z.object({
      finding: nonBlank.describe('What is wrong, when it shows, and what would put it right.'),
      severity: z.enum(SEVERITIES),
      file: z.string().nullish().describe("The path from the repository's root."),
      line: z.int().positive().nullish(),
      spec_clause: z.string().nullish().describe('The words of the task that the change fails to meet.'),
    }),
  ).describe('Most urgent first. Empty when you found nothing wrong.'),
  coverage_gaps: listOf(z.string()).nullish().describe('What you could not examine.'),
  dismissed_concerns: listOf(z.string()).nullish().describe('What looked wrong and proved fine, and why.'),
  test_changes: listOf(z.object({ file: z.string(), task_quote: z.string() }))
    .nullish()
    .describe("Only if you are asked: each file whose tests the task means to change, with the task's own words."),
  requirements: listOf(z.object({ task_quote: z.string(), code: z.string().nullish(), test: z.string().nullish() }))
    .nullish()
    .describe('Each part of the task, with the PATH:LINE of its code and of its test. Null where there is none.'),
  exam: listOf(z.object({ file: z.string(), upheld: z.boolean() }))
    .nullish()
    .describe("Only if you are asked: for each of the examiner's failing tests, whether it is right about the task."),
  earlier: listOf(z.object({ id: z.string(), resolved: z.boolean() }))
    .nullish()
    .describe('Only if you are asked: your ruling on each earlier blocker.'),
});

export const reviewSchema = jsonSchemaOf(ReviewAnswer);

/** `blockers` are the ids that the reviewer was asked to rule on. */
export function parseReview(reviewer: string, turn: Answer, blockers: string[] = []): Parsed<Review> {
  const parsed = parseAnswer(ReviewAnswer.loose(), turn);
  if ('violations' in parsed) return parsed;
  const { findings, coverage_gaps, dismissed_concerns, test_changes, requirements, exam, earlier, ...unknown } =
    parsed.value;
  const objects = findings.some(({ severity }) => severity === 'blocker') || earlier?.some(({ resolved }) => !resolved);
  // Beside a blocker, other fields decide nothing and are dropped.
  const violations = [...misruled(earlier ?? [], blockers), ...(objects ? [] : strayObjections(unknown))];
  if (violations.length > 0) return refuse(violations);
  return {
    value: {
      reviewer,
      findings: findings.map(({ finding, severity, file, line, spec_clause }) => ({
        finding,
        severity,
        ...(file && { file }),
        ...(line && { line }),
        ...(spec_clause && { spec_clause }),
      })),
      coverage_gaps: coverage_gaps ?? [],
      dismissed_concerns: dismissed_concerns ?? [],
      ...(test_changes?.length && { test_changes }),
      ...(requirements?.length && {
        requirements: requirements.map(({ task_quote, code, test }) => ({
          task_quote,
          code: code ?? null,
          test: test ?? null,
        })),
      }),
      ...(exam?.length && { exam }),
      ...(earlier?.length && { earlier }),
    },
  };
}
