import { loadTask } from '../config/task-file.js';
import { parseTask } from '../config/task-schema.js';
import type { Task } from '../domain/task.js';
import type { GitHub } from '../forge/index.js';
import type { StartOptions } from './api.js';

/** The task that a caller gave, in whichever way. `github` is asked only for an issue. */
export async function taskFor(given: StartOptions['task'], github: () => Promise<GitHub>): Promise<Task> {
  if (!(given instanceof Object) || 'prompt' in given) return parseTask(given);
  if ('file' in given) return loadTask(given.file, given);
  if (!('issue' in given)) return parseTask(given);
  const issue = await (await github()).issue(given.issue);
  return parseTask({ ...issue, id: given.id ?? issue.id });
}
