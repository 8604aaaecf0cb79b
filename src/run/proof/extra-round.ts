// Work that could ship goes back once, for code that no test runs and for stray files. That can only improve it:
// if the extra round fails, the commit before it ships.

import { rm } from 'node:fs/promises';
import { extraRoundFeedback } from '../../agents/prompts/evidence.js';
import type { Review } from '../../domain/findings.js';
import type { Halt, Objection } from '../../domain/objection.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { describeLosses } from '../../domain/proof/wording.js';
import { short } from '../../domain/text.js';
import { checkoutsOf } from '../../git/checkouts.js';
import { runningCoder } from '../agent/steer.js';
import { recordCheck } from '../checks/candidate.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { checksOf, isRestored, objectionTo, requireCandidate } from '../rounds.js';
import { saveRound } from '../saving.js';
import type { Proved } from '../steps.js';
import { keptRefs, questionFile, setRef } from '../workspace.js';
import { lossesIn, provedIn } from './verdict.js';

export const isExtraRound = (run: OpenRun, round: number): boolean =>
  round > 1 && objectionTo(run, round - 1)?.isOptional === true;

/** What could be better in a round's candidate, as the coder is told it. */
export function improvementsTo(run: OpenRun, round: number, couldShip = true): string | undefined {
  const proved = provedIn(run, round);
  const [missed, strays] = [missedIn(proved), proved?.strays ?? []];
  return missed.length + strays.length > 0 ? extraRoundFeedback(missed, strays, couldShip) : undefined;
}

/** Where the checks load none of the change, no test that the coder writes is likely to be run either. */
function missedIn(proved: Proved | undefined) {
  const code = proved?.code;
  return (code?.isLoaded && code.reach?.missed) || [];
}

/** The objection that begins the extra round, if one is due and there is room for it. */
export function askForMore(run: OpenRun, round: number): Objection | undefined {
  const asked = objectionTo(run, round);
  if (asked) return asked.isOptional ? asked : undefined;
  const feedback = improvementsTo(run, round);
  if (!feedback || !hasRoom(run, round)) return undefined;
  const message = `The change has ${missedIn(provedIn(run, round)).length > 0 ? 'code that no test runs' : 'stray files'}.`;
  return { ending: ending('rejected', 'no_regression_test', message), feedback, isOptional: true };
}

/** For another round like those so far. A run that starts no coder is not given one for this. */
function hasRoom(run: OpenRun, round: number): boolean {
  const { spec, config, events, deadline } = run;
  const hadOne = Array.from({ length: round }, (_, index) => index + 1).some((it) => isExtraRound(run, it));
  const hasCoded = events.of('agent.started').some(({ role }) => role === 'coder');
  const hasTime = deadline - Date.now() > Date.now() - Date.parse(spec.startedAt);
  const hasMoney = 2 * (run.folder.spent.costUsd ?? 0) <= (config.budget_usd ?? Number.POSITIVE_INFINITY);
  return spec.mode === 'task' && round < config.rounds && hasCoded && !hadOne && hasTime && hasMoney;
}

/** Without `strict` a lost test is no objection, but an extra round that loses one has still made things worse. */
export function newLossesIn(run: OpenRun, round: number, reviews: Review[]): Ending | undefined {
  if (!isExtraRound(run, round) || isRestored(run, round)) return undefined;
  const known = lossesIn(run, round - 1, run.stored(`${round - 1}.judgement`)?.reviews ?? []).map(({ name }) => name);
  const losses = lossesIn(run, round, reviews).filter(({ name }) => !known.includes(name));
  return losses.length > 0 ? ending('rejected', 'tests_changed', describeLosses(losses)) : undefined;
}

/** Does a round's coding. If that comes to nothing in the extra round, the run goes on with the commit before. */
export async function orEarlierCommit(
  run: OpenRun,
  round: number,
  coding: () => Promise<Halt | undefined>,
): Promise<Halt | undefined> {
  if (!isExtraRound(run, round)) return coding();
  if (isRestored(run, round)) return undefined;
  const halt = await coding().catch(async (error) => {
    if (!(error instanceof RunEnded) || !run.isOpen || runningCoder(run)) throw error;
    await run.guarded(() => saveRound(run, round));
    return error;
  });
  if (halt) await restoreEarlier(run, round, halt.ending);
  return undefined;
}

/** Makes the candidate of the round before this round's too, with all that was found of it. */
export async function restoreEarlier(run: OpenRun, round: number, why?: Ending): Promise<void> {
  const earlier = requireCandidate(run, round - 1);
  const { commit } = earlier;
  await run.once(`${round}.restored`, async () => {
    const dropped = requireCandidate(run, round).commit;
    const kept = `${keptRefs(run.spec.id)}/round-${round}`;
    await run.guarded(async () => {
      await rm(questionFile(run, 'coder'), { force: true });
      if (dropped === commit) return;
      await setRef(run, kept, dropped);
      await takeBack(run, dropped, commit);
    });
    if (why) {
      const where = dropped === commit ? '' : ` Its work is kept as ${kept}.`;
      const message = `Round ${round} was to improve on ${short(commit)}, and failed, so that commit stands. ${why.message}${where}`;
      run.warn({ kind: 'round_dropped', message });
    }
    return earlier;
  });
}

/** Tells of the restored commit as of a new one. */
export function recordRestored(run: OpenRun, round: number): void {
  const { commit, base, size } = requireCandidate(run, round);
  const summary = run.events.of('agent.finished').findLast((it) => it.round < round && it.summary)?.summary;
  run.record({ type: 'commit.created', round, commit, base, diff: size, summary }, `${round}:restored`);
  for (const check of checksOf(run, round - 1)) recordCheck(run, round, commit, check);
}

async function takeBack(run: OpenRun, dropped: string, commit: string): Promise<void> {
  const [worktree, ref] = [run.worktree('coder'), `refs/heads/${run.spec.branch}`];
  if (worktree.exists) {
    worktree.unlock();
    await worktree.git.run(['read-tree', '--reset', dropped]);
    await worktree.git.run(['read-tree', '--reset', '-u', commit]);
  }
  const [[tip], checkouts] = await Promise.all([run.git.resolve(ref), checkoutsOf(run.git, ref)]);
  // A round that held a secret has taken the branch away.
  if ((tip ?? dropped) === dropped && checkouts.length === 0) await setRef(run, ref, commit, tip ?? '');
}
