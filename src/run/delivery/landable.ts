import type { LeftWork } from '../../domain/merge.js';
import { mainStep } from '../../domain/next.js';
import { shellLine } from '../../domain/text.js';
import type { RunFolder } from '../../store/run-folder.js';
import { latestOf, refreshCommand, staleBecauseOf, staleness } from '../../store/succession.js';

export interface Hindrance {
  message: string;
  next: string[];
}

/** Why a run's work may not be landed, as far as the home can tell. It can change while a merge waits for its turn. */
export function hindranceTo(folder: RunFolder, outdatedBy = staleness()): Hindrance | undefined {
  const run = folder.view();
  const because = (message: string, next = mainStep(run)) => ({ message, next });
  if (run.supersededBy) {
    const { id } = latestOf(folder);
    return because(`It has been retried since, as run ${id}.`, ['gaffer', 'show', id]);
  }
  if (run.mode !== 'task') return because('It has no work of its own.');
  if (run.outcome?.status !== 'shipped') {
    return because(`It is ${run.outcome?.status ?? 'still going'}, and only shipped work is merged.`);
  }
  if (run.settlement?.result === 'discarded') return because('It was discarded.');
  if (run.pullRequest) return because(`It lands through its pull request, ${run.pullRequest.url}.`);
  const outdated = outdatedBy(folder);
  return outdated && because(staleBecauseOf(outdated), refreshCommand(folder));
}

export const leftWork = ({ id, spec }: RunFolder, message: string, next: string[]): LeftWork => ({
  taskId: spec.task.id,
  runId: id,
  message,
  next: shellLine(...next),
});
