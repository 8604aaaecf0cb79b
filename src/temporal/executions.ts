// One workflow id can have many executions. Reset terminates one and carries its work on in the next. A new start
// under the same id is other work.
import {
  type Client,
  TerminatedFailure,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
} from '@temporalio/client';

/** Whether an execution goes back, through any Resets, to the start whose first execution had this id. */
export function stemsFrom({ raw }: WorkflowExecutionDescription, first: string | null | undefined): boolean {
  const { firstRunId } = raw.workflowExecutionInfo ?? {};
  // Older servers do not say, and a run that Gaffer named has its workflow id to itself.
  return !firstRunId || !first || firstRunId === first;
}

/** The execution that carries on the work of this one: itself, unless it was terminated by a Reset. */
async function carriedOn(client: Client, workflowId: string, runId?: string) {
  const given = await client.workflow.getHandle(workflowId, runId).describe();
  if (!runId || given.status.name !== 'TERMINATED') return given;
  const current = await client.workflow.getHandle(workflowId).describe();
  return stemsFrom(current, given.raw.workflowExecutionInfo?.firstRunId) ? current : given;
}

/** A workflow's result. A Reset on the way is no failure. */
export async function resultOf<T>(client: Client, workflowId: string, given?: string): Promise<T> {
  const runId = given ?? (await carriedOn(client, workflowId)).runId;
  try {
    return await client.workflow.getHandle(workflowId, runId).result();
  } catch (error) {
    if (!(error instanceof WorkflowFailedError && error.cause instanceof TerminatedFailure)) throw error;
    const next = await carriedOn(client, workflowId, runId);
    if (next.runId === runId) throw error;
    return resultOf(client, workflowId, next.runId);
  }
}
