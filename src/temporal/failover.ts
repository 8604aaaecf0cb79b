// What hosts ask Temporal about runs whose work may have moved.
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import pLimit from 'p-limit';
import { type Failover, firstRunOf, type Memo } from '../domain/failover.js';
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

/** A run of a URL that has ended, or the last that its work moved to. `id` may be any text. */
export async function endedRun(client: Client, repo: string, id: string) {
  if (!/^[a-z0-9]{12,}$/.test(id)) return undefined;
  const query = `WorkflowType = 'runTask' AND ExecutionStatus = 'Completed' AND GafferRun STARTS_WITH '${firstRunOf(id)}'`;
  for await (const { workflowId, runId } of client.workflow.list({ query })) {
    const workflow = client.workflow.getHandle(workflowId, runId);
    const run: Run = await workflow.result();
    // A start that joined the run has its id too.
    if (run.workflowId !== workflowId || repoName(run.repo) !== repoName(repo)) continue;
    return { run, failover: () => inTime(client, () => workflow.query<Failover | undefined>('failover')) };
  }
  return undefined;
}

const taskKey = (repo: string, task: string) => `${repoName(keyword(repo))}\n${keyword(task)}`;

/** Each task's latest run on any host, of those that are live or have ended since `time`. The index may lag. */
export async function latestRuns(client: Client, time: number) {
  const query = `WorkflowType = 'runTask' AND (ExecutionStatus = 'Running' OR CloseTime > '${new Date(time).toISOString()}')`;
  const latest = new Map<string, { id: string; completed: WorkflowExecutionInfo[] }>();
  for await (const info of client.workflow.list({ query })) {
    const [id, repo, task] = ['GafferRun', 'GafferRepo', 'GafferTask'].map((it) => info.searchAttributes[it]?.[0]);
    // A start with no run goes by its workflow's id, and a contest's own workflow answers for its rivals.
    if (typeof id !== 'string' || id === info.workflowId || info.memo?.rival) continue;
    const key = taskKey(`${repo}`, `${task}`);
    const run = latest.get(key);
    const completed = info.status.name === 'COMPLETED' ? [info] : [];
    // Ids sort by time.
    if (!run || run.id < id) latest.set(key, { id, completed });
    else if (run.id === id) run.completed.push(...completed);
  }
  return {
    /** Each with its completed workflows: its own, and the starts that joined it. */
    all: [...latest.values()],
    after(id: string, repo: string, task: string): string | undefined {
      const run = latest.get(taskKey(repo, task));
      return run && run.id > id ? run.id : undefined;
    },
  };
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

/** Whether a workflow ended its run without the host, which is away still. No host's own inbox tells of such a run. */
export async function isStranded(client: Client, { memo, closeTime }: WorkflowExecutionInfo): Promise<boolean> {
  const { endedWithout }: Memo = memo ?? {};
  if (!endedWithout) return false;
  const pollers = await pollersOf(client, endedWithout);
  return !pollers.some(({ lastAccessTime }) => Number(lastAccessTime?.seconds) * 1000 > Number(closeTime));
}
