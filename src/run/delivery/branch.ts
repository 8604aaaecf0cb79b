import { final, type Halt } from '../../domain/objection.js';
import { isUrl } from '../../domain/repo-name.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { land, markDelivered } from './delivered.js';
import { destinationOf } from './destination.js';

/** The work is on the run's branch already. In a mirror nobody would find it, so from there the branch is pushed. */
export async function deliverOnBranch(run: OpenRun, round: number): Promise<Halt> {
  const { commit } = requireCandidate(run, round);
  const { branch } = run.spec;
  const destination = destinationOf(run, branch);
  // The user had the branch checked out when the round was saved, so it is still to be moved.
  const isBehind = run.events.of('warning').some(({ kind }) => kind === 'branch_in_use');
  const tip = isBehind && !isUrl(run.spec.repo) ? await destination.tip() : undefined;
  const isThere = !isUrl(run.spec.repo) && (!tip || (await run.git.contains(tip, commit)));
  if (run.spec.mode === 'review' || isThere) return final(await run.guarded(() => markDelivered(run, commit, branch)));
  const refusal = final(destination.refusal('it has commits from someone else.'));
  if (tip && !(await run.git.contains(commit, tip))) return refusal;
  const move = await land(run, destination, commit, tip);
  if (move.result === 'overtaken') return refusal;
  return final(move.result === 'moved' ? move.ending : destination.refusal(move.why));
}
