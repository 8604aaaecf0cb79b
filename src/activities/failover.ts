import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { isKnown } from '../board/follow-up.js';
import { type parseRequest, parseStart } from '../config/start-schema.js';
import { overridden } from '../domain/config.js';
import { refused } from '../domain/errors.js';
import { hasFailover, type Lease, type Move } from '../domain/failover.js';
import { succeeded } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { TaskRef } from '../git/checkpoint.js';
import { withMirror } from '../git/mirror.js';
import { gitOf } from '../git/repository.js';
import { mirrorOf } from '../run/admission/source.js';
import { openedAs } from '../store/opened.js';
import { resultOf } from '../temporal/executions.js';
import { endedRun, latestRuns } from '../temporal/failover.js';
import { heartbeating } from './context.js';
import type { Host } from './types.js';

const REMOTE_MS = 20_000;

type Request = ReturnType<typeof parseRequest>;

/**
 * A retry of a URL's task goes on from its latest run on any host. Answers with a start that names that run, or with a
 * start and a move from its checkpoint. Undefined where this home's own records will do.
 */
export async function retryOfLatest({ client, home }: Host, asked: Request, repo: string, granted: number) {
  const isRetry = 'retry' in asked && !asked.accept && !asked.choose;
  const again = isRetry ? { run: asked.retry, text: asked.text } : 'again' in asked ? asked.again : undefined;
  let last = again && isUrl(repo) ? await endedRun(client, repo, again.run) : undefined;
  if (isRetry && last) {
    const { id, task, startedAt } = last.run;
    const later = (await latestRuns(client, Date.parse(startedAt))).after(id, repo, task.id);
    if ([asked.retry, later ?? id].every((it) => isKnown(home, repo, it))) return undefined;
    if (later) last = await endedRun(client, repo, later);
    // The text was not meant as the answer to that.
    if (later && last?.run.outcome?.reason === 'needs_input')
      throw refused(`The task was retried as run ${later}, in which the coder asks: ${last.run.outcome.message}`);
    if (isKnown(home, repo, later ?? id)) return { start: { ...asked, retry: later ?? id } };
    if (!last) throw refused(`The task has a later run, ${later}, on another host. Retry that one once it has ended.`);
  }
  if (!again || !last?.run.outcome) return undefined;
  const { id, host, boardId, outcome } = last.run;
  const hasCheckpoint = !succeeded(outcome.status) && hasFailover(last.run.warnings);
  const { terms, start } = (hasCheckpoint && (await last.failover())) || {};
  if (!terms || !start) {
    if (!isRetry) return undefined;
    throw refused(`The task's latest run, ${id}, left no checkpoint. Retry that one, while its host, ${host}, is up.`);
  }
  if (isRetry && boardId)
    throw refused(`Run ${id} belongs to a board, and is on ${host}. Retry the board: gaffer retry ${boardId}`);
  if (isRetry && outcome.reason === 'needs_input' && !again.text?.trim()) {
    throw refused(`The coder waits for your answer: ${outcome.message}`);
  }
  const lease = { key: terms.lease.key, granted: Math.max(granted, terms.lease.granted + 1) };
  const move: Move = { lease, from: { id, host }, since: lease.granted, mayBeMissing: true, text: again.text };
  if (!isRetry) return { start: asked, move };
  const overrides = overridden(start.overrides ?? {}, asked.overrides ?? {});
  return { start: parseStart({ ...start, overrides }), move };
}

export interface Spent {
  repo: string;
  task: string;
  lease: Lease;
  /** Otherwise the checkpoint goes only if it holds no work. */
  isDone: boolean;
}

export const failoverActivities = ({ home, client, server, env }: Host) => ({
  /** For a start that has joined another workflow's run. */
  async awaitWorkflow({ workflowId }: { workflowId: string }): Promise<Run> {
    const { cancellationSignal } = Context.current();
    const result = () => client.withAbortSignal(cancellationSignal, () => resultOf<Run>(client, workflowId));
    return heartbeating(() => ({ workflowId }), result).catch((error) => {
      if (!(error instanceof WorkflowFailedError || error instanceof WorkflowNotFoundError)) throw error;
      throw ApplicationFailure.nonRetryable(
        `The workflow ${workflowId}, which had the task, was cut short.`,
        'refused',
      );
    });
  },

  /** Removes a task's ref. Any host can, and the lease's key shows the right to. */
  async dropCheckpoint({ repo, task, lease, isDone }: Spent): Promise<void> {
    const dir = mirrorOf(home, repo);
    const commonDir = join(dir, '.git');
    const url = openedAs(home, server, repo);
    if (url && !existsSync(commonDir)) await withMirror({ dir, url, env }, async () => {});
    const ref = new TaskRef(gitOf({ commonDir }, env), task, lease, { timeoutMs: REMOTE_MS });
    await ref.remove(({ base, commit }) => isDone || commit === base.commit);
  },
});
