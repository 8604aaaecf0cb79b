// What hosts ask Temporal about runs whose work may have moved.
import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { type Failover, firstRunOf, hasFailover, type Memo } from '../domain/failover.js';
import { type Ending, MOVED } from '../domain/outcome.js';
import { repoName } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { keyword } from '../domain/search-attributes.js';
import type { RunFolder } from '../store/run-folder.js';
import { stemsFrom, unlessGone } from './executions.js';
import { pollersOf } from './placement.js';
import { inTime } from './timeouts.js';

/** How a run is to end, if its workflow has done without its host: it has moved the work, or ended the run itself. */
export async function endingInAbsence(client: Client, { id, spec }: RunFolder): Promise<Ending | undefined> {
  const workflow = client.workflow.getHandle(spec.workflowId);
  const described = await workflow.describe().catch(unlessGone);
  if (!described || !stemsFrom(described, spec.execution)) return undefined;
  const result: Run | undefined = described.status.name === 'COMPLETED' ? await workflow.result() : undefined;
  if (result?.id === id && result.outcome) return result.outcome;
  const { leasesFrom = 0 }: Memo = described.memo ?? {};
  return spec.lease && spec.lease.granted < leasesFrom ? MOVED : undefined;
}

/** Whether some workflow has a live run of a task on a host. The index may lag. */
export async function hasRunOn(client: Client, host: string, task: string): Promise<boolean> {
  const query = "WorkflowType = 'runTask' AND ExecutionStatus = 'Running' AND GafferPhase != 'queued'";
  for await (const { searchAttributes } of client.workflow.list({ query })) {
    const { GafferHost = [], GafferTask = [] } = searchAttributes;
    if (GafferHost[0] === keyword(host) && GafferTask[0] === keyword(task)) return true;
  }
  return false;
}

/** An ended run of a URL that left a checkpoint, with what it takes to go on from that. `id` may be any text. */
export async function endedWithCheckpoint(client: Client, repo: string, id: string) {
  if (!/^[a-z0-9]{12,}$/.test(id)) return undefined;
  const query = `WorkflowType = 'runTask' AND ExecutionStatus = 'Completed' AND GafferRun STARTS_WITH '${firstRunOf(id)}'`;
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    const workflow = client.workflow.getHandle(workflowId, runId);
    const run: Run = await workflow.result();
    // A start that joined the run has its id too.
    if (run.workflowId !== workflowId || repoName(run.repo) !== repoName(repo) || !hasFailover(run.warnings)) continue;
    const { terms, start } = (await inTime(client, () => workflow.query<Partial<Failover>>('failover'))) ?? {};
    if (terms && start) return { run, start, lease: terms.lease };
  }
  return undefined;
}

/** A live run or board. */
export interface Hosted {
  id: string;
  host: string;
  /** Whether its workflow has found that host away, or has no worker at all to find that out. */
  isAway: boolean;
}

const DESCRIBED_AT_ONCE = 20;
/** Any worker takes any workflow's task, so one that waits this long has none. */
const UNTAKEN_MS = 15_000;

/** Those of all hosts, or only the one with `id`. */
export async function liveWorkflows(client: Client, id?: string): Promise<Hosted[]> {
  const query = `WorkflowType IN ('runTask', 'runBoard') AND ExecutionStatus = 'Running'`;
  const inTurn = pLimit(DESCRIBED_AT_ONCE);
  const found = [];
  for await (const { workflowId, runId, searchAttributes } of client.workflow.list({ query })) {
    const [own, host] = [searchAttributes.GafferRun?.[0], searchAttributes.GafferHost?.[0]];
    if (!own || !host || (id !== undefined && own !== id)) continue;
    const look = async () => {
      const { raw } = await client.workflow.getHandle(workflowId, runId).describe();
      const awaitsHost = (raw.pendingActivities ?? []).some(({ activityType }) => activityType?.name === 'presence');
      const { scheduledTime, startedTime } = raw.pendingWorkflowTask ?? {};
      const awaitsWorker = !startedTime && Date.now() - Number(scheduledTime?.seconds) * 1000 > UNTAKEN_MS;
      return { id: String(own), host: String(host), isAway: awaitsHost || awaitsWorker };
    };
    found.push(inTurn(look).catch(() => []));
  }
  return (await Promise.all(found)).flat();
}

const LATELY_MS = 7 * 24 * 3_600_000;

/** Each task's latest run, if that failed without its host, which is away still. No host's own inbox tells of those. */
export async function strandedRuns(client: Client): Promise<Run[]> {
  const since = new Date(Date.now() - LATELY_MS).toISOString();
  const query = `WorkflowType = 'runTask' AND ExecutionStatus = 'Completed' AND GafferStatus NOT IN ('shipped', 'already_done') AND CloseTime > '${since}'`;
  const runs: Run[] = [];
  for await (const { workflowId, runId, memo, closeTime } of client.workflow.list({ query })) {
    const { endedWithout }: Memo = memo ?? {};
    if (!endedWithout || (await hasPolledSince(client, endedWithout, Number(closeTime)))) continue;
    const run: Run = await client.workflow.getHandle(workflowId, runId).result();
    // Each of a task's rivals has a workflow too.
    const isTold = runs.some(({ repo, task }) => repo === run.repo && task.id === run.task.id);
    if (!isTold && !(await hasLaterRun(client, run))) runs.push(run);
  }
  return runs;
}

const hasPolledSince = async (client: Client, queue: string, time: number): Promise<boolean> =>
  (await pollersOf(client, queue)).some(({ lastAccessTime }) => Number(lastAccessTime?.seconds) * 1000 > time);

async function hasLaterRun(client: Client, { repo, task, outcome }: Run): Promise<boolean> {
  const query = `WorkflowType = 'runTask' AND StartTime > '${new Date(outcome?.at ?? 0).toISOString()}'`;
  for await (const { workflowId, searchAttributes } of client.workflow.list({ query })) {
    const { GafferRun = [], GafferRepo = [], GafferTask = [] } = searchAttributes;
    const isOfTask = GafferTask[0] === keyword(task.id) && repoName(`${GafferRepo[0]}`) === repoName(keyword(repo));
    // A start that was turned away goes by its workflow's id.
    if (isOfTask && GafferRun[0] !== workflowId) return true;
  }
  return false;
}
