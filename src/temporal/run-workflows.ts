import { type Client, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import { GafferError, messageOf } from '../domain/errors.js';
import type { RunFolder } from '../store/run-folder.js';
import type { OpenWorkflow, WorkflowState, Workflows } from '../upkeep/workflows.js';
import { ensureBoardWorkflow } from './board-workflow.js';
import { startWorkflow } from './start-workflow.js';
import { inTime } from './timeouts.js';

/** A workflow task is also tried again when its worker dies, so a few attempts mean nothing unless one has failed. */
const FAILING_ATTEMPTS = 3;
const STUCK_ATTEMPTS = 10;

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
    ensureBoard: (board) => call((client) => ensureBoardWorkflow(client, board)),
    open: () => call(listOpen),
    start: (run) => call((client) => startWorkflow(client, run)),
    wake: (run) => call((client) => handle(client, run).signal('stop').catch(unlessGone)),
    close: (run) =>
      call(async (client) => void (await handle(client, run).terminate('Its run has ended.').catch(unlessGone))),
  };
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

async function stateOf(client: Client, run: RunFolder): Promise<WorkflowState> {
  const workflow = client.workflow.getHandle(run.spec.workflowId);
  const { closeTime, raw } = await workflow.describe();
  if (closeTime) return 'closed';
  const attempt = raw.pendingWorkflowTask?.attempt ?? 0;
  if (attempt >= STUCK_ATTEMPTS || (attempt >= FAILING_ATTEMPTS && (await isFailing(workflow)))) return 'stuck';
  return raw.pendingWorkflowTask || raw.pendingActivities?.length ? 'busy' : 'asleep';
}

async function isFailing(workflow: WorkflowHandle): Promise<boolean> {
  const { events } = await workflow.fetchHistory();
  const last = events?.findLast(
    (it) => it.workflowTaskFailedEventAttributes ?? it.workflowTaskCompletedEventAttributes,
  );
  return Boolean(last?.workflowTaskFailedEventAttributes);
}

async function listOpen(client: Client): Promise<OpenWorkflow[]> {
  const open: OpenWorkflow[] = [];
  const query = 'WorkflowType = "runTask" AND ExecutionStatus = "Running"';
  for await (const { workflowId, searchAttributes } of client.workflow.list({ query })) {
    open.push({ workflowId, runId: searchAttributes.GafferRun?.[0]?.toString() });
  }
  return open;
}
