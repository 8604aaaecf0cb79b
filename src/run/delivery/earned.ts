import { isActiveBlocker } from '../../domain/findings.js';
import { upheldIn } from '../exam/standing.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';
import { forbiddenLosses } from '../proof/verdict.js';

/** Whether a round has passed its checks, its proof and its review. */
export function isEarned(run: OpenRun, round: number): boolean {
  const judgement = run.config.reviewers.length > 0 ? judgementOf(run, round) : { findings: [], reviews: [] };
  if (!judgement || !isVerified(run, round) || upheldIn(run, round, judgement.reviews)) return false;
  return !judgement.findings.some(isActiveBlocker) && forbiddenLosses(run, round, judgement.reviews).length === 0;
}
