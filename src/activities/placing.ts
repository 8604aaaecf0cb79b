import { inline } from '../domain/markdown.js';
import { repoName } from '../domain/repo-name.js';
import { slug } from '../domain/text.js';
import { type Whereabouts, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { digest, type Home } from '../store/home.js';
import type { Host } from './types.js';

export const whereIs = async (home: Home): Promise<Whereabouts> => ({ host: home.host, queue: await home.queue() });

/**
 * A task's lock is in one home, but a URL is served by many. So a task is first placed on a host, for as long as it
 * has a run there. Answers with that host, unless it is this one.
 */
export async function place(
  { home, client }: Pick<Host, 'home' | 'client'>,
  url: string,
  task: string,
): Promise<Whereabouts | undefined> {
  const repo = repoName(url);
  const own = await whereIs(home);
  const { workflowId, signaledRunId } = await client.workflow.signalWithStart('placement', {
    workflowId: `gaffer-placement-${slug(task)}-${digest(repo, task)}`,
    taskQueue: WORKFLOW_QUEUE,
    workflowTaskTimeout: '5s',
    staticSummary: inline(`Keeps ${task} on ${own.host} while it runs`),
    args: [{ queue: own.queue, repo, task }],
    memo: { on: own },
    signal: 'anotherStart',
  });
  const { memo } = await client.workflow.getHandle(workflowId, signaledRunId).describe();
  const placed = memo?.on as Whereabouts;
  return placed.queue === own.queue ? undefined : placed;
}
