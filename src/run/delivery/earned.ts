import { isActiveBlocker } from '../../domain/findings.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';

/** Whether a round has passed its checks and its review. */
export function isEarned(run: OpenRun, round: number): boolean {
  const findings = run.config.reviewers.length > 0 ? judgementOf(run, round)?.findings : [];
  return isVerified(run, round) && findings !== undefined && !findings.some(isActiveBlocker);
}
