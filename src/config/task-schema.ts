import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import { AGENT_KINDS } from '../domain/config.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import { PLAN_FORMATS, type Task } from '../domain/task.js';
import { listOf, name, oneOf, pathInRepository, table, text, yesOrNo } from './fields.js';
import { asTitle, idOf, titleOf } from './task-naming.js';
import { validate } from './validate.js';

/** Programs often hold an issue's number as a number. */
const id = z.preprocess((value) => (Number.isSafeInteger(value) ? String(value) : value), name);

const prompt = text
  .refine(
    (value) => new TextEncoder().encode(value).length <= LIMITS.taskBytes,
    `is over the limit of ${inMiB(LIMITS.taskBytes)}. Put the detail in a file of the repository, and name that file.`,
  )
  .overwrite((value) => value.replace(/\r\n?/g, '\n').trim());

/** A task as it is written. */
export const TaskFields = table({
  id: id.optional(),
  title: text.optional(),
  prompt,
  needs: listOf(id),
  keywords: listOf(text.trim()),
  done_when: table({
    files: listOf(pathInRepository),
    symbols: listOf(text.trim()),
    command: text.optional(),
  }).prefault({}),
  agent: oneOf(AGENT_KINDS).optional(),
  model: name.optional(),
  paths: listOf(pathInRepository).unwrap().optional(),
  changes_tests: listOf(pathInRepository).unwrap().optional(),
  regression_test: yesOrNo.optional(),
  hidden_tests: text.trim().optional(),
  background: prompt.optional(),
  finished: text
    .refine((value) => !/^(no|false)$/i.test(value), 'marks the task finished. Leave the key out.')
    .optional(),
});

export function completeTask({ id, title, needs, ...rest }: z.infer<typeof TaskFields> & { file?: string }): Task {
  return {
    id: id ?? idOf(rest.prompt),
    title: asTitle(title ?? '') || titleOf(rest.prompt),
    needs: [...new Set(needs)],
    ...rest,
    ...(rest.hidden_tests && rest.file && { hidden_tests: resolve(dirname(rest.file), rest.hidden_tests) }),
  };
}

const GivenTask = TaskFields.extend({
  file: text.optional(),
  formerId: name.optional(),
  format: oneOf(PLAN_FORMATS).optional(),
});

/** Validates a task that a program gave, and fills in the rest. A complete task passes unchanged. */
export const parseTask = (input: unknown): Task => completeTask(validate(GivenTask, input, () => 'The task'));
