import { messageOf } from '../domain/errors.js';
import { INBOX_KINDS, type InboxItem } from '../domain/inbox.js';
import { mainStep } from '../domain/next.js';
import type { Run } from '../domain/run.js';
import { shellLine } from '../domain/text.js';
import { storedBoards } from '../store/board-folder.js';
import { inTime } from '../temporal/timeouts.js';
import { readInbox } from '../work/inbox.js';
import type { ClientContext } from './context.js';

/** This home's items and, on a cluster, the runs that ended without their host. */
export async function inbox(context: ClientContext): Promise<InboxItem[]> {
  const [own, stranded] = await Promise.all([
    context.withWorks((works) => readInbox(works, context.notice)),
    strandedIn(context).catch((error) => {
      context.notice(`Only this host's work is shown. ${messageOf(error)}`);
      return [];
    }),
  ]);
  const known = new Set([...own.map(({ runId }) => runId), ...storedBoards(context.home).map(({ id }) => id)]);
  const others = stranded.filter(({ id, boardId }) => !known.has(id) && !known.has(boardId ?? id));
  return [...own, ...others.map(itemOf)].sort((a, b) => INBOX_KINDS.indexOf(a.kind) - INBOX_KINDS.indexOf(b.kind));
}

async function strandedIn(context: ClientContext): Promise<Run[]> {
  if (!(await context.server()).connection) return [];
  const [client, { strandedRuns }] = await Promise.all([context.client(), import('../temporal/failover.js')]);
  return inTime(client, () => strandedRuns(client));
}

function itemOf(run: Run): InboxItem {
  const { id, task, boardId, repo, summary, proof, commit, diff, usage, outcome, state } = run;
  return {
    kind: state === 'question' ? state : 'failed',
    runId: id,
    taskId: task.id,
    boardId,
    repo,
    message: outcome?.message ?? '',
    next: shellLine(...(boardId ? ['gaffer', 'retry', boardId] : mainStep(run))),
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
