import { loadTask } from '../config/task-file.js';
import { parseTask } from '../config/task-schema.js';
import { isObject } from '../domain/is-object.js';
import type { Task } from '../domain/task.js';
import { issueTask } from '../forge/rules/issues.js';
import type { Tracker } from '../forge/tracker.js';
import type { StartOptions } from './api.js';

/** The task that a caller gave, in whichever way. `tracker` is asked only for an issue. */
export async function taskFor(given: StartOptions['task'], tracker: () => Promise<Tracker>): Promise<Task> {
  if (!isObject(given) || 'prompt' in given) return parseTask(given);
  if ('file' in given) return loadTask(given.file, given);
  if (!('issue' in given)) return parseTask(given);
  const issue = await issueTask(await tracker(), String(given.issue));
  return parseTask({ ...issue, id: given.id ?? issue.id });
}
