import { outsidePathsFeedback } from '../../agents/prompts/evidence.js';
import { checksFeedback, protectedFeedback } from '../../agents/prompts/feedback.js';
import { coveredBy } from '../../domain/globs.js';
import type { Halt, Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { some } from '../../domain/text.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { flawIn } from '../flaws.js';
import type { OpenRun } from '../open-run.js';
import { holdToProof } from '../proof/verdict.js';
import { requireCandidate, sendBack } from '../rounds.js';

export const isVerified = (run: OpenRun, round: number): boolean => run.stored(`${round}.verified`) === true;

/** Holds the round's candidate against the paths that it may touch, the checks and the proof. */
export async function verify(run: OpenRun, round: number): Promise<Halt | undefined> {
  run.enter('verifying', round);
  const { commit, paths } = requireCandidate(run, round);
  const objection =
    strayIn(run, paths) ??
    (await flawIn(run, round)) ??
    (await failedChecks(run, round, commit)) ??
    (await holdToProof(run, round));
  if (objection) return sendBack(run, round, objection);
  await run.once(`${round}.verified`, () => true);
  return undefined;
}

function strayIn(run: OpenRun, paths: string[]): Objection | undefined {
  const touched = paths.filter(coveredBy(['gaffer.toml', ...run.config.protect, ...(run.task.protect ?? [])]));
  if (touched.length > 0) {
    return {
      ending: ending('rejected', 'protected_path', `The change touches protected paths: ${some(touched)}.`),
      feedback: protectedFeedback(touched),
    };
  }
  const allowed = run.task.paths ?? [];
  const isAllowed = coveredBy(allowed);
  const outside = allowed.length > 0 ? paths.filter((path) => !isAllowed(path)) : [];
  if (outside.length === 0) return undefined;
  return {
    ending: ending('rejected', 'protected_path', `The change goes outside the task's paths: ${some(outside)}.`),
    feedback: outsidePathsFeedback(allowed, outside),
  };
}

/** Not gone through again once the proof has begun, which would give up the place that the proof's checks hold. */
async function failedChecks(run: OpenRun, round: number, commit: string): Promise<Objection | undefined> {
  const failed = run.stored(`${round}.checked`) ? [] : await checkCommit(run, round, commit, run.config.checks);
  if (failed.length > 0) {
    return { ending: ending('rejected', 'checks_failed', describeFailures(failed)), feedback: checksFeedback(failed) };
  }
  await run.once(`${round}.checked`, () => true);
  return undefined;
}
