import type { Sorted } from '../../domain/merge.js';
import { earnsVerified } from '../../domain/proof/proof.js';
import { some } from '../../domain/text.js';
import { RunFolder } from '../../store/run-folder.js';
import { OpenRun } from '../open-run.js';
import { doubtOnTests } from '../proof/verdict.js';

/** What a merge's latest try at its target made of its work. */
export function latestSorting(run: OpenRun): Sorted | undefined {
  let number = 1;
  while (run.stored(`1.sorted-${number + 1}`)) number++;
  return run.stored(`1.sorted-${number}`);
}

const ownersOf = (run: OpenRun): RunFolder[] =>
  (latestSorting(run)?.merged ?? []).map(({ runId }) => new RunFolder(run.folder.home, runId));

/** Passing the changed tests once more does not make work verified. */
export function doubtOnMerge(run: OpenRun): string | undefined {
  const doubtful = ownersOf(run).filter((owner) => owner.has('spec') && doubtOnTests(new OpenRun(owner)));
  return doubtful.length > 0
    ? `${some(doubtful.map(({ spec }) => spec.task.id))} changed the base's tests.`
    : undefined;
}

export const mergesOnlyVerified = (run: OpenRun): boolean =>
  ownersOf(run).every((owner) => owner.has('spec') && earnsVerified(owner.view().proof));
