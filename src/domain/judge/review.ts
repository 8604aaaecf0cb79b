import * as z from 'zod';
import type { Review } from '../findings.js';
import { type Answer, jsonSchemaOf, listOf, nonBlank, type Parsed, parseAnswer } from './answer.js';
import { SEVERITIES } from './originals.js';

// Unknown fields are dropped, so a verdict that a reviewer adds decides nothing.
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
});

export const reviewSchema = jsonSchemaOf(ReviewAnswer);

export function parseReview(reviewer: string, turn: Answer): Parsed<Review> {
  const parsed = parseAnswer(ReviewAnswer, turn);
  if ('violations' in parsed) return parsed;
  const { findings, coverage_gaps, dismissed_concerns } = parsed.value;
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
    },
  };
}
