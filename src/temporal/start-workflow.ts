import type { WorkflowStartOptions } from '@temporalio/client';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { inline, summary } from '../domain/pages/markdown.js';
import { isRival } from '../domain/rivals/rivals.js';
import { type RunTaskInput, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { ticketFor } from '../run/ticket.js';
import type { RunFolder } from '../store/run-folder.js';
import { workflowTaskTimeout } from './timeouts.js';

/** Starts an admitted run's workflow, unless it has or had one. Any number of processes may try. */
export async function startWorkflow(client: Client, run: RunFolder): Promise<void> {
  const input: RunTaskInput = { admitted: await ticketFor(run) };
  await startOnce(client, 'runTask', {
    args: [input],
    workflowId: run.spec.workflowId,
    memo: { run: run.id, ...(isRival(run.spec) && { rival: true }) },
    staticSummary: summary(run.spec.task.title),
    staticDetails: `On ${inline(run.spec.host)}: \`gaffer logs ${run.id}\` for the transcript, \`gaffer diff ${run.id}\` for the change.`,
  });
}

/** Starts a workflow whose result is an ended run, for one whose own workflow closed without it. */
export async function startOutcomeWorkflow(client: Client, run: RunFolder): Promise<void> {
  const input: RunTaskInput = { outcomeOf: { id: run.id, queue: await run.home.queue() } };
  await startOnce(client, 'runTask', {
    args: [input],
    workflowId: `gaffer-outcome-${run.id}`,
    staticSummary: summary(run.spec.task.title),
  });
}

export async function startOnce(
  client: Client,
  type: string,
  options: Omit<WorkflowStartOptions, 'taskQueue'>,
): Promise<void> {
  const once = { workflowIdConflictPolicy: 'USE_EXISTING', workflowIdReusePolicy: 'REJECT_DUPLICATE' } as const;
  await client.workflow
    .start(type, { workflowTaskTimeout, ...options, ...once, taskQueue: WORKFLOW_QUEUE })
    .catch((error) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
}
