// How runs follow one another. A retry supersedes the run that it goes on from.
import { foundationIds, type Spec } from '../domain/spec.js';
import { faceOf } from './contest.js';
import type { RunFolder } from './run-folder.js';
import { storedRun } from './runs.js';
import { runsOfTask } from './task-lock.js';

/** What a first run and all its retries have in common. */
export const lineOf = ({ retry, branch }: Spec): string => retry?.publishAs ?? branch;

/** The stored runs that this one went on from, directly or not, oldest first. */
export const runsBefore = ({ home, id, spec }: RunFolder): RunFolder[] =>
  spec.retry ? runsOfTask(home, spec).filter((other) => other.id < id && lineOf(other.spec) === lineOf(spec)) : [];

export async function supersedeEarlier(run: RunFolder): Promise<void> {
  for (const earlier of runsBefore(run)) await earlier.keepFirst('superseded', { by: run.id });
}

/** The run itself, the one that stands for it and its rivals, or the latest retry that went on from that. */
export function latestOf(run: RunFolder): RunFolder {
  const face = faceOf(run);
  const next = storedRun(run.home, face.read('superseded')?.by ?? '');
  if (next?.has('spec')) return latestOf(next);
  return face.id === run.id ? run : face;
}

/** Whether a task that was started afresh makes its earlier run moot. Ids repeat from board to board. */
export function replaces(later: RunFolder, earlier: RunFolder, isShipped = hasShipped): boolean {
  const [now, then] = [later.spec, earlier.spec];
  if (now.mode === 'merge' || then.mode === 'merge') return false;
  if (now.task.prompt === then.task.prompt) return isShipped(later) || !isShipped(earlier);
  const isReworded = !then.board || (then.task.file !== undefined && then.task.file === now.task.file);
  return isReworded && !isShipped(earlier);
}

export const hasShipped = (run: RunFolder): boolean =>
  run.read('outcome')?.status === 'shipped' && run.read('settlement')?.result !== 'discarded';

/** The runs whose work is part of this run's base. */
export const foundationsOf = ({ home, spec }: RunFolder): RunFolder[] =>
  foundationIds(spec)
    .flatMap((id) => storedRun(home, id) ?? [])
    .filter((run) => run.has('spec'));

/** The branch that a run's work belongs on. */
export const targetOf = ({ spec }: RunFolder): string => spec.target ?? spec.base.ref;
