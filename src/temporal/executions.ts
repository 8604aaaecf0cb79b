// One workflow id can have many executions. Reset terminates one and carries its work on in the next. A new start
// under the same id is other work.
import {
  type Client,
  TerminatedFailure,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { Memo } from '../domain/failover.js';
import type { Asked } from '../domain/workflow-interface.js';

export function unlessGone(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** Whether an execution goes back, through any Resets, to the start whose first execution had this id. */
export function stemsFrom({ raw }: WorkflowExecutionDescription, first: string | null | undefined): boolean {
  const { firstRunId } = raw.workflowExecutionInfo ?? {};
  // Older servers do not say, and a run that Gaffer named has its workflow id to itself.
  return !firstRunId || !first || firstRunId === first;
}

/** The furthest that a start had come in any of its executions: its latest run, else the last host that it asked. */
export async function furthestAsked(client: Client, workflowId: string, first: string): Promise<Asked | undefined> {
  // The index may lag, so it only names the executions.
  const ids = new Set([first]);
  const query = `WorkflowId = ${JSON.stringify(workflowId)}`;
  for await (const { runId } of client.workflow.list({ query })) ids.add(runId);
  const found = [];
  for (const id of ids) {
    const described = await client.workflow.getHandle(workflowId, id).describe().catch(unlessGone);
    if (!described?.closeTime || !stemsFrom(described, first)) continue;
    // An earlier release wrote no such memo. A start with no run goes by its workflow's id.
    const [run = workflowId] = (described.searchAttributes.GafferRun ?? []) as string[];
    const { asked = run === workflowId ? undefined : { run } }: Memo = described.memo ?? {};
    if (asked) found.push({ asked, at: Number(described.closeTime) });
  }
  return found.sort((a, b) => (b.asked.run ?? '').localeCompare(a.asked.run ?? '') || b.at - a.at)[0]?.asked;
}

/** The execution that carries on the work of this one: itself, unless it was terminated by a Reset. */
export async function carriedOn(client: Client, workflowId: string, runId?: string) {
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
