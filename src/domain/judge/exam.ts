import * as z from 'zod';
import { type Answer, jsonSchemaOf, listOf, nonBlank, parseAnswer } from './answer.js';

export const MOST_EXAM_FILES = 8;

const ExamAnswer = z.object({
  tests: listOf(
    z.object({
      file: nonBlank.describe("A new test file that you wrote, by its path from the repository's root."),
      task_quote: z.string().describe("The task's own words that it tests, copied exactly."),
    }),
  ).describe('Empty if nothing that the task asks can be tested.'),
});

export const examSchema = jsonSchemaOf(ExamAnswer);

export const parseExam = (turn: Answer) => parseAnswer(ExamAnswer, turn);
