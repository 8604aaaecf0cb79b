import type { Landable, Sorted } from '../../domain/merge.js';
import { some } from '../../domain/text.js';
import { RunFolder } from '../../store/run-folder.js';
import type { OpenRun } from '../open-run.js';

/** What a merge's latest try at its target made of its batch. */
export function latestSorting(run: OpenRun): Sorted | undefined {
  let attempt = 1;
  while (run.stored(`sorted-${attempt + 1}`)) attempt++;
  return run.stored(`sorted-${attempt}`);
}

/** Passing the changed tests once more does not make work verified. */
export function doubtOnBatch(run: OpenRun, batch: Landable[]): string | undefined {
  const merged = latestSorting(run)?.merged ?? [];
  const doubtful = batch.filter(
    ({ runId }) =>
      merged.includes(runId) && new RunFolder(run.folder.home, runId).read('outcome')?.reason === 'tests_changed',
  );
  return doubtful.length > 0 ? `${some(doubtful.map(({ taskId }) => taskId))} changed the base's tests.` : undefined;
}
