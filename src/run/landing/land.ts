// The one way that work lands, be it a run's own, with those that wait behind it, or all that `gaffer merge` was given.

import { combinedFeedback } from '../../agents/prompts/feedback.js';
import type { PassedOver, Sorted } from '../../domain/merge.js';
import type { Halt } from '../../domain/objection.js';
import { final } from '../../domain/objection.js';
import type { Ending } from '../../domain/outcome.js';
import { ending } from '../../domain/outcome.js';
import { clip } from '../../domain/text.js';
import { changeBetween } from '../../git/history.js';
import { awaitExit } from '../../process/custody.js';
import { isClaimed } from '../../process/records.js';
import { inCheckTurn } from '../checks/check-worktree.js';
import { withLog } from '../checks/command.js';
import type { Tip } from '../delivery/combine.js';
import { sendBackConflict } from '../delivery/combine.js';
import { land, markDelivered } from '../delivery/delivered.js';
import type { Destination } from '../delivery/destination.js';
import { destinationOf, targetGone } from '../delivery/destination.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import { beginWait, endWait } from '../waiting.js';
import { openOwner, withdrawalOf } from './evidence.js';
import { firstUnproved } from './proof.js';
import type { Attempt } from './sort.js';
import { sortOut } from './sort.js';

/** Shows that the run is in line for its target. */
export function showQueued(run: OpenRun, round: number): void {
  if (run.folder.has('ending') || run.events.has('phase.started', `delivering:${round}`)) return;
  run.record({ type: 'phase.started', phase: 'delivering', round }, `delivering:${round}`);
  beginWait(run, { reason: 'merge_queue', message: `Waiting for its turn at ${run.spec.target}.`, until: null });
}

/** Lands as much as passes together. The target moves once, to a commit whose tree was checked. */
export async function landWork(run: OpenRun, round: number, branch: string): Promise<Halt> {
  run.enter('delivering', round);
  endWait(run, 'merge_queue');
  const target = destinationOf(run, branch, { signal: run.signal });
  let known: PassedOver[] = [];
  for (let number = 1; ; number++) {
    // Stored, so that after a crash the checks that are running on this tip are picked up, and not left behind.
    const tip = await run.once(`${round}.try-${number}`, () => tipOf(run, target));
    endWait(run, 'remote');
    const attempt = { round, number, tip, known };
    const sort = () => sortOut(run, attempt);
    // Those who ride along are chosen once the check can begin, when the most are waiting.
    const takesRiders = run.spec.mode === 'task' && requireCandidate(run, round).base !== tip;
    const sorted = await run.once(`${round}.sorted-${number}`, () => (takesRiders ? inCheckTurn(run, sort) : sort()));
    const own = sorted.passedOver.find(({ runId }) => runId === run.spec.id);
    if (own) return turnBack(run, round, { branch, tip }, own);
    if (sorted.merged.length === 0) return final(nothingMerged(sorted));

    const againStep = `${round}.again-${number}` as const;
    const result = run.stored(againStep) ?? (await tryToLand(run, attempt, target, sorted));
    if (!Array.isArray(result)) return result;
    known = await run.once(againStep, () => result);
  }
}

async function tipOf(run: OpenRun, target: Destination): Promise<string> {
  // An upgrade may have left a check of the earlier release's landing running in the check worktree.
  for (const { launch } of run.events.of('command.started')) {
    if (isClaimed(run.launchDir(launch))) await awaitExit(run.launchDir(launch), { signal: run.signal });
  }
  return (await target.tip()) ?? Promise.reject(targetGone(target.branch));
}

/** Answers with how the delivery ends, or with what the next try is to pass over. */
async function tryToLand(run: OpenRun, attempt: Attempt, target: Destination, sorted: Sorted) {
  const { commit, merged, passedOver } = sorted;
  const { round, tip } = attempt;
  const learnt = passedOver.filter(({ fault }) => fault === 'checks_failed' || fault === 'in_the_way');
  const unproved = await firstUnproved(run, round, sorted);
  if (unproved) return [...learnt, unproved];
  // The checks took time, in which a person may have retried or discarded some of the work.
  if (merged.some(({ runId }) => withdrawalOf(run, runId))) return [];
  if (commit === tip) {
    const delivered = run.spec.mode === 'merge' ? tip : requireCandidate(run, round).commit;
    return final(await run.guarded(() => markDelivered(run, delivered, target.branch)));
  }
  if (run.spec.mode === 'merge') {
    const { size } = await changeBetween(run.git, tip, commit);
    run.record({ type: 'commit.created', round, commit, base: tip, diff: size }, commit);
  }

  const riders = run.spec.mode === 'merge' ? [] : merged.slice(1).map(({ runId }) => openOwner(run, runId));
  const move = await land(run, target, commit, tip, riders);
  if (move.result === 'moved') return final(move.ending);
  if (move.result === 'overtaken') return learnt;
  const refusal = target.refusal(move.why);
  const blocked = merged.filter(({ paths }) => paths.some((path) => move.files?.includes(path)));
  if (blocked.length === 0 || blocked.length === merged.length) return final(refusal);
  return [
    ...learnt,
    ...blocked.map(({ runId }) => ({ runId, fault: 'in_the_way', message: refusal.message }) as const),
  ];
}

/** What it means for a run that its own work was passed over. */
function turnBack(run: OpenRun, round: number, onto: Tip, { fault, message, conflicts = [], failed = [] }: PassedOver) {
  const { base: from } = requireCandidate(run, round);
  if (fault === 'conflict') return sendBackConflict(run, round, onto, conflicts, from);
  if (fault !== 'checks_failed') return final(ending('unresolved', 'target_busy', message));
  return sendBack(run, round, {
    ending: ending('rejected', 'checks_failed', message),
    feedback: combinedFeedback(onto.branch, failed.map(withLog)),
    merge: onto.tip,
    from,
  });
}

function nothingMerged({ passedOver }: Sorted): Ending {
  const message = clip(`Nothing was merged. ${passedOver.map(({ message }) => message).join(' ')}`, 2000);
  const has = (fault: PassedOver['fault']) => passedOver.some((it) => it.fault === fault);
  if (has('checks_failed')) return ending('rejected', 'checks_failed', message);
  if (has('conflict')) return ending('unresolved', 'conflict', message);
  return has('in_the_way') ? ending('unresolved', 'target_busy', message) : ending('rejected', 'no_changes', message);
}
