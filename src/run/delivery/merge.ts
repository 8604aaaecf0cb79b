import { final, type Halt } from '../../domain/objection.js';
import { short } from '../../domain/text.js';
import { holds } from '../../git/stacking.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { beginWait, endWait } from '../waiting.js';
import { combine } from './combine.js';
import { land, markDelivered } from './delivered.js';
import { destinationOf, targetGone } from './destination.js';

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
    const combined = await combine(run, round, { branch, tip }, run.config.squash);
    const halt = typeof combined === 'string' ? await land(run, target, combined, tip) : combined;
    if (halt) return halt;
  }
}
