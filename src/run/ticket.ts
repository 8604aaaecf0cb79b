import { abridged } from '../domain/abridged.js';
import { type Failover, HOST_TIMEOUT_MS } from '../domain/failover.js';
import { isUrl, repoName } from '../domain/repo-name.js';
import { holdsContest, isRival } from '../domain/rivals/rivals.js';
import type { Spec } from '../domain/spec.js';
import type { Ticket } from '../domain/workflow-interface.js';
import { digest } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';

/** What a workflow needs to know of an admitted run. Only for a URL does it hold the task, which came through Temporal. */
export async function ticketFor(folder: RunFolder): Promise<Ticket> {
  const { spec } = folder;
  const { mode, config, repo, commonDir, target, board } = spec;
  const queue = await folder.home.queue();
  // A checkout belongs to one host, while a URL is the same repository on all of them, however it is spelt.
  const repository = isUrl(repo) ? [repoName(repo).replace(/\.git$/, '')] : [queue, commonDir];
  return {
    run: abridged(folder.view()),
    queue,
    mode,
    reviewed: config.reviewers.length > 0,
    examined: config.examiner && !isRival(spec) ? true : undefined,
    contest: holdsContest(spec) ? 'holds' : isRival(spec) ? 'enters' : undefined,
    superviseEvery: config.supervisor?.every ?? null,
    mergeQueue: config.deliver === 'merge' ? `gaffer-merge-${digest(...repository, target)}` : null,
    board: board?.workflowId ?? null,
    failover: failoverOf(spec),
    batch: mode === 'merge' || undefined,
    awaitsEvidence:
      spec.mode === 'merge' && spec.batch.some(({ runId }) => !storedRun(folder.home, runId)?.has('released')),
  };
}

function failoverOf(spec: Spec): Failover | undefined {
  if (spec.mode !== 'task' || !isUrl(spec.repo)) return undefined;
  const { repo, target, base, overrides, preflight, board, lease, config } = spec;
  const { file: _, ...task } = spec.task;
  const place = board && { id: board.id, workflowId: board.workflowId, needs: board.needs };
  return {
    terms: lease && { lease, timeout: config.host_timeout ?? HOST_TIMEOUT_MS },
    start: { repo, task, base: target ?? base.ref, overrides, preflight, board: place },
  };
}
