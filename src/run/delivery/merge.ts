import { final, type Halt } from '../../domain/objection.js';
import { short } from '../../domain/text.js';
import { holds } from '../../git/stacking.js';
import { inCheckTurn } from '../checks/check-worktree.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { beginWait, endWait } from '../waiting.js';
import { checkCombined, mergeWithTip } from './combine.js';
import { land, markDelivered } from './delivered.js';
import { type Destination, destinationOf, targetGone } from './destination.js';
import { gatherRiders, greenRiders, openRider } from './riders.js';

/** Shows that the run is in line for its target. */
export function showQueued(run: OpenRun, round: number): void {
  if (run.folder.has('ending') || run.events.has('phase.started', `delivering:${round}`)) return;
  run.record({ type: 'phase.started', phase: 'delivering', round }, `delivering:${round}`);
  beginWait(run, { reason: 'merge_queue', message: `Waiting for its turn at ${run.spec.target}.`, until: null });
}

/** Lands the candidate on the target, which only ever moves to a commit whose tree was checked. */
export async function deliverByMerge(run: OpenRun, round: number, branch: string): Promise<Halt> {
  endWait(run, 'merge_queue');
  const target = destinationOf(run, branch, { signal: run.signal });
  const { commit: candidate, base } = requireCandidate(run, round);
  for (let attempt = 1; ; attempt++) {
    // Stored, so that after a crash the checks that are running on this tip are picked up, and not left behind.
    const tip = await run.once(`${round}.tip-${attempt}`, async () => (await target.tip()) ?? null);
    if (!tip) throw targetGone(branch);
    endWait(run, 'remote');
    if (await holds(run.git, tip, candidate)) {
      return final(await run.guarded(() => markDelivered(run, candidate, branch)));
    }
    if (!(await holds(run.git, tip, base))) {
      const message = `${short(base)}, which this change builds on, was taken off ${branch}. Merging brings it back.`;
      run.warn({ kind: 'target_rewritten', message });
    }
    const halt = await landOnTip(run, round, attempt, target, tip);
    if (halt) return halt;
  }
}

/** Answers with nothing if the tip moved, or a rider was stopped, before the landing. */
async function landOnTip(run: OpenRun, round: number, attempt: number, target: Destination, tip: string) {
  const onto = { branch: target.branch, tip };
  const own = await mergeWithTip(run, round, onto, run.config.squash);
  if ('ending' in own) return own;
  if (own.isChecked) return land(run, target, own.commit, tip);

  // Those who ride are chosen once the check can begin, when the most are waiting.
  const { riders, halt } = await inCheckTurn(run, async () => {
    const gathered = await run.once(`${round}.riders-${attempt}`, () => gatherRiders(run, tip, own.commit));
    const riders = await greenRiders(run, round, gathered);
    return { riders, halt: riders.length > 0 ? undefined : await checkCombined(run, round, onto, own.commit) };
  });
  const others = riders.map((rider) => openRider(run, rider));
  return halt ?? land(run, target, riders.at(-1)?.commit ?? own.commit, tip, others);
}
