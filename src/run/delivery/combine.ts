import { combinedFeedback, conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { short, some } from '../../domain/text.js';
import { mergeAfter } from '../../git/stacking.js';
import { blockingChecks } from '../checks/baseline.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import { landingCommit } from './stack.js';

export interface Tip {
  branch: string;
  tip: string;
}

/** A checked commit that holds both the round's candidate and the tip, or why the round goes back to the coder. */
export async function combine(
  run: OpenRun,
  round: number,
  { branch, tip }: Tip,
  squash = false,
): Promise<string | Halt> {
  const candidate = requireCandidate(run, round).commit;
  const isChecked = await run.git.contains(candidate, tip);
  if (isChecked && !squash) return candidate;

  const { tree, conflicts, clean } = await mergeAfter(run.git, tip, candidate);
  if (!clean) return sendBackConflict(run, round, { branch, tip }, conflicts);
  const commit = await run.once(`${round}.combined-${short(tip)}`, () =>
    landingCommit(run, run.spec, { tree, tip, commit: candidate, squash }),
  );
  if (isChecked) return commit;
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
