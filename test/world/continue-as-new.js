import { eventually } from './processes.js';

/** Pads a board's history until Temporal suggests a new execution, at 4 MiB. Answers with the id of the old one. */
export async function continueAsNew(workflow) {
  const { runId: first } = await workflow.describe();
  await eventually(async () => {
    const { runId, raw, historySize } = await workflow.describe();
    // One signal for each workflow task, since a task that brings 4 MiB cannot be delivered.
    const padding = historySize > 4 * 2 ** 20 ? '' : 'x'.repeat(2 ** 20);
    const release = { workflowId: 'nobody', round: 1, padding };
    if (runId === first && !raw.pendingWorkflowTask) await workflow.signal('releaseSeat', release);
    return runId !== first;
  });
  return first;
}
