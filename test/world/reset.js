import { randomUUID } from 'node:crypto';

const [SIGNALS, UPDATES] = [1, 2];

/** Every point to which an execution can be reset. Temporal takes any other event to mean one of these. */
export async function resetPoints(client, workflowId) {
  const { runId } = await client.workflow.getHandle(workflowId).describe();
  const { events } = await client.workflow.getHandle(workflowId, runId).fetchHistory();
  const tasks = events.filter((event) => event.workflowTaskCompletedEventAttributes);
  return tasks.map(({ eventId }) => ({ workflowId, runId, eventId }));
}

/** Presses Reset, and answers with the new execution. Later signals and updates are applied again unless `forget`. */
export async function reset(client, { workflowId, runId, eventId }, { forget = false } = {}) {
  const answer = await client.workflowService.resetWorkflowExecution({
    namespace: client.options.namespace,
    requestId: randomUUID(),
    workflowExecution: { workflowId, runId },
    workflowTaskFinishEventId: eventId,
    resetReapplyExcludeTypes: forget ? [SIGNALS, UPDATES] : [],
  });
  return client.workflow.getHandle(workflowId, answer.runId);
}
