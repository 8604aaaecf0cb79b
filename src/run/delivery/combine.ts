import { combinedFeedback, conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { short, some } from '../../domain/text.js';
import { mergeAfter } from '../../git/stacking.js';
import { blockingChecks } from '../checks/baseline.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { remember, remembered } from '../checks/remembered.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import { landingCommit } from './stack.js';

export interface Tip {
  branch: string;
  tip: string;
}

/** A checked commit that holds both the round's candidate and the tip, or why the round goes back to the coder. */
export async function combine(run: OpenRun, round: number, tip: Tip): Promise<string | Halt> {
  const merged = await mergeWithTip(run, round, tip);
  if ('ending' in merged) return merged;
  return (merged.isChecked ? undefined : await checkCombined(run, round, tip, merged.commit)) ?? merged.commit;
}

/** `isChecked` if the tip brings nothing that the candidate lacks. */
export async function mergeWithTip(
  run: OpenRun,
  round: number,
  { branch, tip }: Tip,
  squash = false,
): Promise<{ commit: string; isChecked: boolean } | Halt> {
  const candidate = requireCandidate(run, round).commit;
  const isChecked = await run.git.contains(candidate, tip);
  if (isChecked && !squash) return { commit: candidate, isChecked };

  const { tree, conflicts, clean } = await mergeAfter(run.git, tip, candidate);
  if (!clean) return sendBackConflict(run, round, { branch, tip }, conflicts);
  const commit = await run.once(`${round}.combined-${short(tip)}`, () =>
    landingCommit(run, run.spec, { tree, tip, commit: candidate, squash }),
  );
  if (isChecked) await remember(run, commit, remembered(run, candidate) ?? []);
  return { commit, isChecked };
}

export async function checkCombined(
  run: OpenRun,
  round: number,
  { branch, tip }: Tip,
  commit: string,
): Promise<Halt | undefined> {
  const failed = await checkCommit(run, round, commit, blockingChecks(run));
  if (failed.length === 0) return undefined;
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
