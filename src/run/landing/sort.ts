import { blocks } from '../../domain/check.js';
import type { Layer, PassedOver, Sorted } from '../../domain/merge.js';
import { ending } from '../../domain/outcome.js';
import { changeOf } from '../../work/change.js';
import { checkCommit, checksOn, describeFailures, recordCheck } from '../checks/candidate.js';
import { withLog } from '../checks/command.js';
import { doneWhenCommand } from '../checks/done-when.js';
import { blockingChecks, remember, remembered } from '../checks/remembered.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { lackOfEvidence, openOwner, withdrawalOf } from './evidence.js';
import { greenPart } from './halving.js';
import { landableOf, ridersOf } from './riders.js';
import { stackUp } from './stack.js';

/** What one try at the target is about. */
export interface Attempt {
  round: number;
  number: number;
  tip: string;
  /** What earlier tries found out, which need not be found out again. */
  known: PassedOver[];
}

/** Checks all the work as one. While that is red, finds the first task that makes it so, and goes on without that. */
export async function sortOut(run: OpenRun, attempt: Attempt): Promise<Sorted> {
  const { round, number, tip } = attempt;
  const { offered, passedOver } = await run.once(`${round}.offered-${number}`, () => offer(run, attempt));
  const sorted: Sorted = { commit: tip, merged: [], passedOver: [...passedOver] };
  const isOwn = ({ runId }: { runId: string }) => runId === run.spec.id;
  for (let pass = 1; !sorted.passedOver.some(isOwn); pass++) {
    const decided = new Set([...sorted.merged, ...sorted.passedOver].map(({ runId }) => runId));
    const waiting = offered.filter(({ runId }) => !decided.has(runId));
    const stack = await run.once(`${round}.stack-${number}-${pass}`, () => stackUp(run, tip, sorted, waiting));
    if (stack.passedOver.some(isOwn)) return { ...sorted, passedOver: stack.passedOver };

    const check = (count: number, variant?: string) =>
      failuresOf(run, round, tip, [...sorted.merged, ...stack.layers.slice(0, count)], variant);
    const { green, failed } = await greenPart(stack.layers.length, check);
    const culprit = stack.layers[green];
    // A task is blamed only for a failure that repeats.
    const isFlaky = culprit && (await check(green + 1, 'again')).length === 0;
    if (isFlaky) run.warn({ kind: 'flaky', message: `${describeFailures(failed.map(withLog))} It passed on a rerun.` });
    sorted.merged.push(...stack.layers.slice(0, isFlaky ? green + 1 : green));
    sorted.commit = sorted.merged.at(-1)?.commit ?? tip;
    if (!culprit) return { ...sorted, passedOver: [...sorted.passedOver, ...stack.passedOver] };
    if (isFlaky) continue;

    if (sorted.commit === tip && run.spec.mode === 'merge') await assertGreen(run, round, tip);
    const message = `Combined with ${run.spec.target}: ${describeFailures(failed.map(withLog))}`;
    sorted.passedOver.push({ runId: culprit.runId, fault: 'checks_failed', message, failed });
  }
  return sorted;
}

/** The work for one try, and what of it is passed over from the start. */
async function offer(run: OpenRun, { round, tip, known }: Attempt) {
  const { spec } = run;
  if (spec.mode === 'merge') {
    const withdrawn = spec.batch.flatMap(({ runId, commit }) => {
      const message = withdrawalOf(run, runId) ?? lackOfEvidence(openOwner(run, runId), commit);
      return message ? [{ runId, message }] : [];
    });
    return { offered: spec.batch, passedOver: [...withdrawn, ...known] };
  }
  const own = landableOf(run, round);
  // Its own commit is checked already if the target has not moved.
  if (requireCandidate(run, round).base === tip) return { offered: [own], passedOver: known };
  return { offered: [own, ...ridersOf(run)], passedOver: known };
}

/** Runs the blocking checks, and the tasks' `done_when` commands, on the top layer. */
async function failuresOf(run: OpenRun, round: number, tip: string, layers: Layer[], variant?: string) {
  const commit = layers.at(-1)?.commit ?? tip;
  const others = layers
    .filter((it) => it.runId !== run.spec.id && it.commit !== it.under)
    .map(({ runId }) => openOwner(run, runId));
  if (commit === tip) return [];
  if (others.length === 0 && requireCandidate(run, round).base === tip) {
    await remember(run, commit, remembered(run, requireCandidate(run, round).commit) ?? []);
    return [];
  }
  const own = blockingChecks(run);
  const theirs = others.flatMap((other) => {
    const command = doneWhenCommand(other);
    return command ? { ...command, name: `${command.name} of ${other.spec.task.id}` } : [];
  });
  const results = await checksOn(run, round, commit, [...own, ...theirs], undefined, variant);
  const failed = results.filter(blocks);
  const riders = run.spec.mode === 'merge' ? [] : others;
  // A failure may be any rider's, so it is no part of this run's story. A pass is part of everyone's.
  for (const check of failed.length > 0 && riders.length > 0 ? [] : results) {
    recordCheck(run, round, commit, check, variant);
    if (!own.some(({ name }) => name === check.name)) continue;
    for (const rider of riders) recordCheck(rider, changeOf(rider.folder)?.round ?? 1, commit, check);
  }
  return failed;
}

/** No task is blamed for a target that is red without it. */
async function assertGreen(run: OpenRun, round: number, tip: string): Promise<void> {
  const failed = await checkCommit(run, round, tip, blockingChecks(run));
  if (failed.length === 0) return;
  const message = `${run.spec.target} is red as it stands, and the work does not fix it: ${describeFailures(failed)}`;
  throw new RunEnded(ending('rejected', 'checks_failed', message));
}
