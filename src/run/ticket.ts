import { abridged } from '../domain/abridged.js';
import { isUrl, repoName } from '../domain/repo-name.js';
import { holdsContest, isRival } from '../domain/rivals/rivals.js';
import type { Ticket } from '../domain/workflow-interface.js';
import { digest } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';

/** What a workflow needs to know of an admitted run. It holds no command, prompt or secret. */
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
    batch: mode === 'merge' || undefined,
    awaitsEvidence:
      spec.mode === 'merge' && spec.batch.some(({ runId }) => !storedRun(folder.home, runId)?.has('released')),
  };
}
