import { isActiveBlocker } from '../../domain/findings.js';
import { faceOf } from '../../store/contest.js';
import { upheldIn } from '../exam/standing.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';
import { forbiddenLosses } from '../proof/verdict.js';

/** Whether a round's work may be delivered. A rival's must have been chosen too. */
export const isEarned = (run: OpenRun, round: number): boolean =>
  hasPassed(run, round) && faceOf(run.folder).id === run.spec.id;

/** Whether a round has passed its checks, its proof and its review. */
export function hasPassed(run: OpenRun, round: number): boolean {
  const judgement = run.config.reviewers.length > 0 ? judgementOf(run, round) : { findings: [], reviews: [] };
  if (!judgement || !isVerified(run, round) || upheldIn(run, round, judgement.reviews)) return false;
  return !judgement.findings.some(isActiveBlocker) && forbiddenLosses(run, round, judgement.reviews).length === 0;
}
