import type { Client, WorkflowExecutionDescription, WorkflowHandle } from '@temporalio/client';
import { GafferError, messageOf } from '../domain/errors.js';
import type { RunFolder } from '../store/run-folder.js';
import type { ListedWorkflow, WorkflowState, Workflows } from '../upkeep/workflows.js';
import { ensureBoardWorkflow } from './board-workflow.js';
import { stemsFrom, unlessGone } from './executions.js';
import { endingInAbsence } from './failover.js';
import { startOutcomeWorkflow, startWorkflow } from './start-workflow.js';
import { inTime } from './timeouts.js';

/** A workflow task is also tried again when its worker dies, so a few attempts mean nothing unless one has failed. */
const FAILING_ATTEMPTS = 3;
const STUCK_ATTEMPTS = 10;

/** How far back to look for workflows that were cut short. They stay listed for good. */
const LATELY_MS = 7 * 24 * 3_600_000;

/** The workflows of runs, on the Temporal server that `connect` reaches. */
export function runWorkflows(server: string, connect: () => Promise<Client>): Workflows {
  async function call<T>(request: (client: Client) => Promise<T>): Promise<T> {
    try {
      const client = await connect();
      return await inTime(client, () => request(client));
    } catch (error) {
      if (error instanceof GafferError) throw error;
      const cause = (error as Error).cause ?? error;
      throw new GafferError('service_unavailable', `Temporal gave no answer: ${messageOf(cause)}`, { cause });
    }
  }
  const handle = (client: Client, run: RunFolder) => client.workflow.getHandle(run.spec.workflowId);

  return {
    server,
    stateOf: (run) => call(async (client) => (await stateOf(client, run).catch(unlessGone)) ?? 'missing'),
    endingInAbsence: (run) => call((client) => endingInAbsence(client, run)),
    ensureBoard: (board) => call((client) => ensureBoardWorkflow(client, board)),
    open: () => call((client) => list(client, 'ExecutionStatus = "Running"')),
    cutShort: () => call(listCutShort),
    publish: (run) => call((client) => publish(client, run)),
    start: (run) => call((client) => startWorkflow(client, run)),
    // The workflow of a run whose work has moved is busy with another.
    wake: (run) => call(async (client) => (run.hasMoved ? undefined : signalStop(client, run))),
    close: (run) =>
      call(async (client) => void (await handle(client, run).terminate('Its run has ended.').catch(unlessGone))),
  };
}

/** The execution that asked for the run, or one that Gaffer started in its place after Temporal had lost that. */
const isOf = ({ id, spec }: RunFolder, described: WorkflowExecutionDescription): boolean =>
  described.memo?.run === id || stemsFrom(described, spec.execution);

async function stateOf(client: Client, run: RunFolder): Promise<WorkflowState> {
  const workflow = client.workflow.getHandle(run.spec.workflowId);
  const described = await workflow.describe();
  const { closeTime, raw } = described;
  if (closeTime || !isOf(run, described)) return 'closed';
  const attempt = raw.pendingWorkflowTask?.attempt ?? 0;
  if (attempt >= STUCK_ATTEMPTS || (attempt >= FAILING_ATTEMPTS && (await isFailing(workflow)))) return 'stuck';
  if (raw.workflowExtendedInfo?.cancelRequested) return 'cancelled';
  return raw.pendingWorkflowTask || raw.pendingActivities?.length ? 'busy' : 'asleep';
}

async function isFailing(workflow: WorkflowHandle): Promise<boolean> {
  const { events } = await workflow.fetchHistory();
  const last = events?.findLast(
    (it) => it.workflowTaskFailedEventAttributes ?? it.workflowTaskCompletedEventAttributes,
  );
  return Boolean(last?.workflowTaskFailedEventAttributes);
}

export async function signalStop(client: Client, run: RunFolder): Promise<void> {
  const workflow = client.workflow.getHandle(run.spec.workflowId);
  try {
    if (!run.spec.execution || isOf(run, await workflow.describe())) await workflow.signal('stop');
  } catch (error) {
    unlessGone(error);
  }
}

async function publish(client: Client, run: RunFolder): Promise<boolean> {
  const current = await client.workflow.getHandle(run.spec.workflowId).describe().catch(unlessGone);
  const status = current && isOf(run, current) ? current.status.name : undefined;
  if (status === 'RUNNING') return false;
  if (status !== 'COMPLETED') await startOutcomeWorkflow(client, run);
  return true;
}

function listCutShort(client: Client): Promise<ListedWorkflow[]> {
  const since = new Date(Date.now() - LATELY_MS).toISOString();
  return list(client, `ExecutionStatus IN ("Terminated", "Failed", "TimedOut") AND CloseTime > "${since}"`);
}

async function list(client: Client, condition: string): Promise<ListedWorkflow[]> {
  const listed: ListedWorkflow[] = [];
  const query = `WorkflowType = "runTask" AND ${condition}`;
  for await (const { workflowId, searchAttributes } of client.workflow.list({ query })) {
    listed.push({ workflowId, runId: searchAttributes.GafferRun?.[0]?.toString() });
  }
  return listed;
}
