import { GafferError } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import type { Task } from '../../domain/task.js';
import { parseTask } from '../../domain/task-schema.js';
import { type Env, Git } from '../../git/git.js';
import type { Source } from '../admission/source.js';

export async function gitHubOf({ checkout }: Pick<Source, 'checkout'>, env: Env) {
  const remoteUrl = await new Git(checkout, env).text(['config', 'remote.origin.url'], { answers: [1] });
  const { openGitHub } = await import('../../github/index.js');
  return openGitHub({ remoteUrl, env });
}

export async function taskFromIssue(
  source: Source,
  { issue, id }: { issue: number; id?: string },
  env: Env,
): Promise<Task> {
  const task = await (await gitHubOf(source, env)).issue(issue);
  return parseTask({ ...task, id: id ?? task.id });
}

/** Refuses a delivery that cannot work, before any agent is paid. Answers with what the user should know. */
export async function assertDeliverable(source: Source, _env: Env): Promise<Warning[]> {
  if (source.config.deliver === 'pr')
    throw new GafferError('invalid_input', 'Delivery by pull request is not available.');
  return [];
}
