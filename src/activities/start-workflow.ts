import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { inline, summary } from '../domain/markdown.js';
import { type RunTaskInput, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { ticketFor } from '../run/ticket.js';
import type { RunFolder } from '../store/run-folder.js';

/** Starts an admitted run's workflow, unless it has or had one. Any number of processes may try. */
export async function startWorkflow(client: Client, run: RunFolder): Promise<void> {
  const input: RunTaskInput = { admitted: await ticketFor(run) };
  try {
    await client.workflow.start('runTask', {
      args: [input],
      workflowId: run.spec.workflowId,
      taskQueue: WORKFLOW_QUEUE,
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      // A workflow task that a killed worker had taken is lost for this long.
      workflowTaskTimeout: '5s',
      staticSummary: summary(run.spec.task.title),
      staticDetails: `On ${inline(run.spec.host)}: \`gaffer logs ${run.id}\` for the transcript, \`gaffer diff ${run.id}\` for the change.`,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}
