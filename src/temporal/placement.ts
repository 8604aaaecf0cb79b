import type { Client } from '@temporalio/client';
import type { WorkflowIdConflictPolicy } from '@temporalio/common';
import { refused } from '../domain/errors.js';
import { inline } from '../domain/pages/markdown.js';
import { repoName } from '../domain/repo-name.js';
import { slug } from '../domain/text.js';
import { type Whereabouts, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { digest, type Home } from '../store/home.js';
import { workflowTaskTimeout } from './timeouts.js';

interface Here {
  home: Home;
  client: Client;
}

export const whereIs = async (home: Home): Promise<Whereabouts> => ({ host: home.host, queue: await home.queue() });

const ACTIVITY_QUEUE = 2;

/** The workers that have asked for a queue's activities in the last few minutes. */
export async function pollersOf({ workflowService, options }: Client, name: string) {
  const request = { namespace: options.namespace, taskQueue: { name }, taskQueueType: ACTIVITY_QUEUE };
  return (await workflowService.describeTaskQueue(request)).pollers;
}

/**
 * A task's lock is in one home, but a URL is served by many. So a task is first placed on a host, for as long as it
 * has a run there. Answers with that host, unless it is this one, or `isLost` says that it has no claim any more.
 */
export async function place(
  here: Here,
  url: string,
  task: string,
  isLost?: (host: Whereabouts) => Promise<boolean>,
): Promise<Whereabouts | undefined> {
  const other = await claim(here, url, task, 'USE_EXISTING');
  return other && (await isLost?.(other)) ? claim(here, url, task, 'TERMINATE_EXISTING') : other;
}

async function claim({ home, client }: Here, url: string, task: string, onConflict: WorkflowIdConflictPolicy) {
  const repo = repoName(url);
  const own = await whereIs(home);
  const { workflowId, signaledRunId } = await client.workflow.signalWithStart('placement', {
    workflowIdConflictPolicy: onConflict,
    workflowId: `gaffer-placement-${slug(task)}-${digest(repo, task)}`,
    taskQueue: WORKFLOW_QUEUE,
    workflowTaskTimeout,
    staticSummary: inline(`Keeps ${task} on ${own.host} while it runs`),
    args: [{ queue: own.queue, repo, task }],
    memo: { on: own },
    signal: 'anotherStart',
  });
  const { memo } = await client.workflow.getHandle(workflowId, signaledRunId).describe();
  const placed = memo?.on as Whereabouts;
  return placed.queue === own.queue ? undefined : placed;
}

/** Admits a URL's task on this host, unless another host has a live run of it. */
export async function admitPlaced<T>(here: Here, url: string, task: string, admit: () => Promise<T>): Promise<T> {
  const other = await place(here, url, task);
  if (other) throw refused(`Task ${task} has a live run on the host ${other.host}.`);
  const admission = await admit();
  // Claim the host again: the first claim is dropped if it looked before this run was admitted.
  await place(here, url, task);
  return admission;
}
