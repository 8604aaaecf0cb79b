import { checksFeedback } from '../../agents/prompts/feedback.js';
import type { Review } from '../../domain/findings.js';
import type { Halt, Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { outOfBounds } from '../bounds.js';
import { adviceOnRedBase } from '../checks/baseline.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import { failedHiddenTests } from '../exam/hidden.js';
import { sitExam } from '../exam/sitting.js';
import { flawIn } from '../flaws.js';
import type { OpenRun } from '../open-run.js';
import { askForMore, isExtraRound, newLossesIn, recordRestored, restoreEarlier } from '../proof/extra-round.js';
import { announce, holdToProof, mutate, warnOfStrays } from '../proof/verdict.js';
import { isRestored, objectionTo, requireCandidate, sendBack } from '../rounds.js';

export const isVerified = (run: OpenRun, round: number): boolean => run.stored(`${round}.verified`) === true;

/** Answers with why a round's candidate may go no further. */
type Gate = (run: OpenRun, round: number) => Promise<Objection | undefined> | Objection | undefined;

/** The cheapest first. The last two leave the check worktree empty, so they come after the proof, which needs it set up. */
const GATES: Gate[] = [outOfBounds, flawIn, failedChecks, holdToProof, failedHiddenTests, sitExam];

/** Takes the round's candidate through the gates. */
export async function verify(run: OpenRun, round: number): Promise<Halt | undefined> {
  run.enter('verifying', round);
  if (await repeatsRoundBefore(run, round)) await restoreEarlier(run, round);
  const objection = isRestored(run, round) ? undefined : await firstObjection(run, round);
  const hasReviewers = run.config.reviewers.length > 0;
  if (objection && !isExtraRound(run, round)) return sendBack(run, round, objection);
  const setback = objection?.ending ?? (hasReviewers ? undefined : newLossesIn(run, round, []));
  if (setback) await restoreEarlier(run, round, setback);

  if (isRestored(run, round)) {
    recordRestored(run, round);
    announce(run, round);
    const standing = objectionTo(run, round - 1);
    if (standing && !standing.isOptional) return { ...(await sendBack(run, round, standing)), answerable: false };
  }
  await run.once(`${round}.verified`, () => true);
  return hasReviewers ? undefined : conclude(run, round, []);
}

/** For a candidate that can ship: the extra round if one is due, and otherwise the last of its evidence. */
export async function conclude(run: OpenRun, round: number, reviews: Review[]): Promise<Halt | undefined> {
  const more = askForMore(run, round);
  if (more) return sendBack(run, round, more);
  await mutate(run, round);
  announce(run, round, reviews);
  warnOfStrays(run, round);
  return undefined;
}

async function firstObjection(run: OpenRun, round: number): Promise<Objection | undefined> {
  for (const gate of GATES) {
    const objection = await gate(run, round);
    if (objection) return objection;
  }
  return undefined;
}

/** Whether the coder has left the files as they were, and so the answer would be the same. A check may be flaky. */
async function repeatsRoundBefore(run: OpenRun, round: number): Promise<boolean> {
  const before = round > 1 ? objectionTo(run, round - 1) : undefined;
  const isSteered = run.events.of('steer.delivered').some((it) => it.round === round);
  if (!before?.isOptional && (before?.ending.reason !== 'tests_changed' || isSteered)) return false;
  const trees = [round, round - 1].map((each) => `${requireCandidate(run, each).commit}^{tree}`);
  return new Set(await run.git.resolve(...trees)).size === 1;
}

/** Not gone through again once the proof has begun, which would give up the place that the proof's checks hold. */
async function failedChecks(run: OpenRun, round: number): Promise<Objection | undefined> {
  const { commit } = requireCandidate(run, round);
  const failed = run.stored(`${round}.checked`) ? [] : await checkCommit(run, round, commit, run.config.checks);
  if (failed.length > 0) {
    return {
      ending: ending('rejected', 'checks_failed', describeFailures(failed) + adviceOnRedBase(run, failed)),
      feedback: checksFeedback(failed),
    };
  }
  await run.once(`${round}.checked`, () => true);
  return undefined;
}
