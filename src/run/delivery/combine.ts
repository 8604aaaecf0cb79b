import { combinedFeedback, conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { fullTitle } from '../../domain/task.js';
import { short, some } from '../../domain/text.js';
import { createCommit } from '../../git/commit.js';
import { mergeAsGitDoes } from '../../git/merge.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { blockingChecks } from '../checks/remembered.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import { commitMessage } from '../workspace.js';

export interface Tip {
  branch: string;
  tip: string;
}

/** A checked commit that holds the round's candidate and what others pushed to its branch, or why the round goes back. */
export async function combine(run: OpenRun, round: number, { branch, tip }: Tip): Promise<string | Halt> {
  const candidate = requireCandidate(run, round).commit;
  if (await run.git.contains(candidate, tip)) return candidate;
  const { tree, conflicts, clean } = await mergeAsGitDoes(run.git, tip, candidate);
  if (!clean) return sendBackConflict(run, round, { branch, tip }, conflicts);
  const message = commitMessage(run, `Merge: ${fullTitle(run.task)}`);
  const commit = await run.once(`${round}.combined-${short(tip)}`, () =>
    createCommit(run.git, { tree, parents: [tip, candidate], message, warn: run.warn }),
  );
  const failed = await checkCommit(run, round, commit, blockingChecks(run));
  if (failed.length === 0) return commit;
  return sendBack(run, round, {
    ending: ending('rejected', 'checks_failed', `Combined with ${branch}: ${describeFailures(failed)}`),
    feedback: combinedFeedback(branch, failed),
    merge: tip,
  });
}

export function sendBackConflict(
  run: OpenRun,
  round: number,
  { branch, tip }: Tip,
  conflicts: string[],
  from?: string,
) {
  return sendBack(run, round, {
    ending: ending('unresolved', 'conflict', `The change conflicts with ${branch} in ${some(conflicts)}.`),
    feedback: conflictFeedback(branch, conflicts),
    merge: tip,
    from,
    conflicts,
  });
}
