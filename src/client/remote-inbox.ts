import type { WorkflowExecutionInfo } from '@temporalio/client';
import pLimit from 'p-limit';
import type { Memo } from '../domain/failover.js';
import type { InboxItem, InboxKind } from '../domain/inbox.js';
import { mainStep } from '../domain/next.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { shellLine } from '../domain/text.js';
import { needsPerson } from '../domain/work.js';
import { storedBoards } from '../store/board-folder.js';
import { storedRun } from '../store/runs.js';
import { isStranded, latestRuns } from '../temporal/failover.js';
import { inTime } from '../temporal/timeouts.js';
import type { ClientContext } from './context.js';

/** Only a run's host hears that its work has landed or been discarded, so elsewhere an item has to expire. */
const LATELY_MS = 7 * 24 * 3_600_000;
const READ_AT_ONCE = 20;

/**
 * This home's items, less the unfinished work that another host has taken up since. Adds the runs that were started
 * here and ended on another host, and all that ended without their host.
 */
export async function withOtherHosts(context: ClientContext, own: InboxItem[]): Promise<InboxItem[]> {
  const { home } = context;
  const client = await context.client();
  const boards = storedBoards(home).filter((board) => board.has('spec'));
  const wasStartedHere = ({ memo, parentExecution: parent }: WorkflowExecutionInfo) =>
    (memo as Memo | undefined)?.startedOn === home.host ||
    (parent && boards.some((it) => it.hadWorkflow(`${parent.workflowId}`)));

  async function itemsOf(workflows: WorkflowExecutionInfo[]): Promise<InboxItem[]> {
    for (const info of workflows) {
      const isOthers = info.searchAttributes.GafferHost?.[0] !== home.host;
      if (!(isOthers && wasStartedHere(info)) && !(await isStranded(client, info))) continue;
      const run: Run = await client.workflow.getHandle(info.workflowId, info.runId).result();
      // A board tells of its own failures.
      const isTold = run.state !== 'ready' && boards.some(({ id }) => id === run.boardId);
      return needsPerson(run.state) && !isTold ? [itemOf(run)] : [];
    }
    return [];
  }

  return inTime(client, async () => {
    const latest = await latestRuns(client, Date.now() - LATELY_MS);
    const isOutdone = ({ kind, runId, repo, taskId }: InboxItem) => {
      const later = kind !== 'ready' && runId && isUrl(repo) && latest.after(runId, repo, taskId);
      return later && !storedRun(home, later);
    };
    const others = latest.all.filter(({ id }) => !storedRun(home, id)?.has('outcome'));
    const inTurn = pLimit(READ_AT_ONCE);
    const found = await Promise.all(others.map(({ completed }) => inTurn(itemsOf, completed)));
    return [...own.filter((item) => !isOutdone(item)), ...found.flat().sort((a, b) => a.at.localeCompare(b.at))];
  });
}

function itemOf(run: Run): InboxItem {
  const { id, task, boardId, repo, host, summary, proof, commit, diff, usage, outcome, state } = run;
  const next = boardId && state !== 'ready' ? ['gaffer', 'retry', boardId] : mainStep({ ...run, elsewhere: true });
  return {
    kind: state as InboxKind,
    runId: id,
    taskId: task.id,
    boardId,
    repo,
    host,
    message: outcome?.message ?? '',
    next: shellLine(...next),
    blocks: [],
    title: task.title,
    summary,
    proof,
    commit,
    diff,
    at: outcome?.at ?? run.startedAt,
    usage,
  };
}
