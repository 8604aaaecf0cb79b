import type { Sorted } from '../../domain/merge.js';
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

/** Passing the changed tests once more does not make work verified. */
export function doubtOnMerge(run: OpenRun): string | undefined {
  const doubtful = (latestSorting(run)?.merged ?? []).flatMap(({ runId }) => {
    const owner = new OpenRun(new RunFolder(run.folder.home, runId));
    return owner.folder.has('spec') && doubtOnTests(owner) ? owner.spec.task.id : [];
  });
  return doubtful.length > 0 ? `${some(doubtful)} changed the base's tests.` : undefined;
}
