// Nothing lands without its evidence, and that must hold on the tip that it lands on.

import type { Landable } from '../../domain/merge.js';
import { until } from '../../files/watch.js';
import { RunFolder } from '../../store/run-folder.js';
import { latestOf } from '../../store/succession.js';
import { changeOf } from '../../work/change.js';
import { isEarned } from '../delivery/earned.js';
import { OpenRun } from '../open-run.js';

export const openOwner = (run: OpenRun, id: string): OpenRun =>
  id === run.spec.id ? run : new OpenRun(new RunFolder(run.folder.home, id), run.signal);

/** Whether a run's last commit has passed its checks, its proof and its review. */
export function hasEvidence(owner: OpenRun): boolean {
  const round = changeOf(owner.folder)?.round;
  const status = owner.folder.read('outcome')?.status;
  return round !== undefined && (status === 'shipped' || (status === 'unresolved' && isEarned(owner, round)));
}

/** Why `commit` may not land as this run's work, if it may not. */
export function lackOfEvidence(owner: OpenRun, commit: string): string | undefined {
  if (!hasEvidence(owner)) return owner.folder.read('outcome')?.message ?? 'It is still running.';
  return changeOf(owner.folder)?.commit === commit ? undefined : 'Its work has changed since the merge was asked for.';
}

/** What a person has done to some work since its merge was asked for. */
export function withdrawalOf({ folder, spec }: OpenRun, runId: string): string | undefined {
  if (spec.mode !== 'merge') return undefined;
  const owner = new RunFolder(folder.home, runId);
  if (!owner.has('spec')) return 'Its run has been removed.';
  if (owner.has('superseded')) return `It has been retried since, as run ${latestOf(owner).id}.`;
  return owner.read('settlement')?.result === 'discarded' ? 'It was discarded.' : undefined;
}

/** A merge's first step, where some of its work is still being checked and reviewed. It holds no turn meanwhile. */
export async function awaitEvidence(run: OpenRun, batch: Landable[]): Promise<undefined> {
  run.record({ type: 'run.started' });
  run.enter('preflight', 1);
  for (const owner of batch.map(({ runId }) => new RunFolder(run.folder.home, runId))) {
    await until(owner.dir, () => owner.custody !== 'held' || !owner.has('spec') || undefined, { signal: run.signal });
  }
}
