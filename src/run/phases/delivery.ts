import { isActiveBlocker } from '../../domain/findings.js';
import { final, type Halt } from '../../domain/objection.js';
import { deliveredEnding, markDelivered } from '../delivery/delivered.js';
import { deliverByMerge } from '../delivery/merge.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { judgementOf } from './judge.js';
import { isVerified } from './verification.js';

/** Delivers the round's candidate in the configured way. */
export async function deliver(run: OpenRun, round: number): Promise<Halt> {
  const delivered = await run.locked(() => deliveredEnding(run));
  if (delivered) return final(delivered);
  assertEarned(run, round);
  run.enter('delivering', round);

  const { commit } = requireCandidate(run, round);
  const { branch, target } = run.spec;
  if (target && run.config.deliver === 'merge') return deliverByMerge(run, round, commit, target);
  return final(await run.guarded(() => markDelivered(run, commit, branch)));
}

/** The store has the last word, not the workflow: anyone who reaches Temporal can schedule an activity. */
function assertEarned(run: OpenRun, round: number): void {
  const findings = run.config.reviewers.length > 0 ? judgementOf(run, round)?.findings : [];
  if (isVerified(run, round) && findings && !findings.some(isActiveBlocker)) return;
  throw new Error(`Round ${round} has not passed its checks and its review.`);
}
