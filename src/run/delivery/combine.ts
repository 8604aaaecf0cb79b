import { combinedFeedback, conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { fullTitle } from '../../domain/task.js';
import { short, some } from '../../domain/text.js';
import { createCommit, mergeTrees } from '../../git/commit.js';
import { blockingChecks } from '../checks/baseline.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import { commitMessage } from '../workspace.js';

export interface Tip {
  branch: string;
  tip: string;
}

/** A checked commit that holds both the round's candidate and the tip, or why the round goes back to the coder. */
export async function combine(run: OpenRun, round: number, { branch, tip }: Tip): Promise<string | Halt> {
  const candidate = requireCandidate(run, round).commit;
  if (await run.git.contains(candidate, tip)) return candidate;

  const { tree, conflicts, clean } = await mergeTrees(run.git, tip, candidate);
  if (!clean) return sendBackConflict(run, round, { branch, tip }, conflicts);
  const commit = await run.once(`${round}.combined-${short(tip)}`, () => {
    const message = commitMessage(run, `Merge: ${fullTitle(run.spec.task)}`);
    return createCommit(run.git, { tree, parents: [tip, candidate], message, warn: run.warn });
  });
  const failed = await checkCommit(run, round, commit, blockingChecks(run));
  if (failed.length === 0) return commit;
  return sendBack(run, round, {
    ending: ending('rejected', 'checks_failed', `Combined with ${branch}: ${describeFailures(failed)}`),
    feedback: combinedFeedback(branch, failed),
    merge: tip,
  });
}

export function sendBackConflict(run: OpenRun, round: number, { branch, tip }: Tip, conflicts: string[]) {
  return sendBack(run, round, {
    ending: ending('unresolved', 'conflict', `The change conflicts with ${branch} in ${some(conflicts)}.`),
    feedback: conflictFeedback(branch, conflicts),
    merge: tip,
    conflicts,
  });
}
