import { final, type Halt } from '../../domain/objection.js';
import { isUrl } from '../../domain/repo-name.js';
import { purposeOf } from '../../domain/spec.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { land, markDelivered } from './delivered.js';
import { destinationOf } from './destination.js';

/** The work is on the run's branch already. In a mirror nobody would find it, so from there the branch is pushed. */
export async function deliverOnBranch(run: OpenRun, round: number): Promise<Halt> {
  const { commit } = requireCandidate(run, round);
  const { branch } = run.spec;
  if (purposeOf(run.spec) === 'review' || !isUrl(run.spec.repo)) {
    return final(await run.guarded(() => markDelivered(run, commit, branch)));
  }
  const destination = destinationOf(run, branch);
  return (await land(run, destination, commit)) ?? final(destination.refusal('it has commits from someone else.'));
}
