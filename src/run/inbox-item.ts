import type { InboxItem } from '../domain/inbox.js';
import { mainStep } from '../domain/next.js';
import type { EndedRun } from '../domain/run.js';
import { shellLine } from '../domain/text.js';
import { addUsage } from '../domain/usage.js';
import type { Git } from '../git/git.js';
import { hasLanded } from '../git/landed.js';
import type { RunFolder } from '../store/run-folder.js';
import { refreshCommand, runsBefore, staleBecauseOf, staleness, targetOf } from '../store/succession.js';

/** Whether a run will never need a person again, as far as its own folder tells. */
export function isCleared(run: RunFolder): boolean {
  const status = run.read('outcome')?.status;
  if (!status) return false;
  if (run.spec.mode !== 'task' || run.has('settlement') || run.has('superseded')) return true;
  return status === 'already_done' || (status === 'shipped' && run.spec.config.deliver === 'merge');
}

export async function isOnTarget(run: RunFolder, git: Git): Promise<boolean> {
  const [work, tip] = await git.resolve(`${run.view().commit}^{commit}`, `refs/heads/${targetOf(run)}`);
  return work !== undefined && tip !== undefined && hasLanded(git, work, tip);
}

/** What an ended run that is not cleared asks of a person. */
export function itemOf(folder: RunFolder, outdatedBy = staleness()): InboxItem {
  const run = folder.view() as EndedRun;
  const { id, task, boardId, repo, summary, proof, commit, diff, outcome } = run;
  const { kind, message, next } = demandOf(folder, run, outdatedBy);
  return {
    ...{ kind, runId: id, taskId: task.id, boardId, repo, message, next: shellLine(...next) },
    ...{ title: task.title, summary, proof, commit, diff, at: outcome.at },
    usage: runsBefore(folder).reduce((sum, earlier) => addUsage(sum, earlier.view().usage), run.usage),
  };
}

type Demand = Pick<InboxItem, 'kind' | 'message'> & { next: string[] };

function demandOf(folder: RunFolder, run: EndedRun, outdatedBy: ReturnType<typeof staleness>): Demand {
  const { status, reason, message } = run.outcome;
  const next = mainStep(run);
  if (status !== 'shipped') return { kind: reason === 'needs_input' ? 'question' : 'failed', message, next };

  const left = folder.read('left');
  if (left) return { kind: 'failed', message: `It was not merged. ${left.message}`, next: ['gaffer', 'retry', run.id] };
  const outdated = outdatedBy(folder);
  if (!outdated) return { kind: 'ready', message, next };
  return {
    kind: 'stale',
    message: staleBecauseOf(outdated),
    next: refreshCommand(folder),
  };
}
