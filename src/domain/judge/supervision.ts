import * as z from 'zod';
import { type Answer, jsonSchemaOf, type Parsed, parseAnswer, refuse } from './answer.js';

const AssessmentAnswer = z.object({
  action: z.enum(['continue', 'steer', 'stop']),
  message: z.string().nullish().describe('For steer, your words to the coder. Otherwise, your reason.'),
});

export interface Assessment {
  action: z.infer<typeof AssessmentAnswer>['action'];
  message: string;
}

export const assessmentSchema = jsonSchemaOf(AssessmentAnswer);

export function parseAssessment(turn: Answer): Parsed<Assessment> {
  const parsed = parseAnswer(AssessmentAnswer, turn);
  if ('violations' in parsed) return parsed;
  const { action } = parsed.value;
  const message = parsed.value.message?.trim() ?? '';
  if (action === 'steer' && message === '') return refuse(['message: a steer needs words for the coder.']);
  return { value: { action, message } };
}
