import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { ORIGIN, RemoteFailure } from '../../git/remote.js';
import { deliverOnBranch } from '../delivery/branch.js';
import { deliveredEnding } from '../delivery/delivered.js';
import { isEarned } from '../delivery/earned.js';
import { lookAgain } from '../delivery/patience.js';
import { deliverByPullRequest } from '../delivery/pull-request.js';
import { landWork } from '../landing/land.js';
import type { OpenRun } from '../open-run.js';
import { objectionTo, sendBack } from '../rounds.js';

/** Delivers the round's candidate in the configured way. */
export async function deliver(run: OpenRun, round: number): Promise<Halt> {
  const delivered = await run.locked(() => deliveredEnding(run));
  if (delivered) return final(delivered);
  const objection = objectionTo(run, round);
  if (objection) return sendBack(run, round, objection);
  if (run.spec.mode !== 'merge') assertEarned(run, round);
  if (run.spec.mode === 'task') run.enter('delivering', round);

  try {
    return await inConfiguredWay(run, round);
  } catch (error) {
    if (!(error instanceof RemoteFailure)) throw error;
    if (error.passing) throw lookAgain(run, 'remote', `Waiting for ${ORIGIN}: ${error.message}`);
    return final(ending('unresolved', 'push_refused', `${ORIGIN} cannot be used: ${error.message}`));
  }
}

function inConfiguredWay(run: OpenRun, round: number): Promise<Halt> {
  const { target } = run.spec;
  if (!target) return deliverOnBranch(run, round);
  return (run.config.deliver === 'pr' ? deliverByPullRequest : landWork)(run, round, target);
}

/** The store has the last word, not the workflow: anyone who reaches Temporal can schedule an activity. */
function assertEarned(run: OpenRun, round: number): void {
  if (isEarned(run, round)) return;
  throw new Error(`Round ${round} has not passed its checks and its review.`);
}
