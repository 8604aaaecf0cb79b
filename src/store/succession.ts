// How runs follow one another. A retry supersedes the run that it goes on from, and outdates what was built on that.

import type { Spec } from '../domain/spec.js';
import { foundationIds } from '../domain/spec.js';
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

/** The run itself, or the latest retry that went on from it. */
export function latestOf(run: RunFolder): RunFolder {
  const next = storedRun(run.home, run.read('superseded')?.by ?? '');
  return next?.has('spec') ? latestOf(next) : run;
}

export const hasShipped = (run: RunFolder): boolean =>
  run.read('outcome')?.status === 'shipped' && run.read('settlement')?.result !== 'discarded';

/** The runs whose work is part of this run's base, and was on branches of their own when it began. */
export const foundationsOf = ({ home, spec }: RunFolder): RunFolder[] =>
  foundationIds(spec)
    .flatMap((id) => storedRun(home, id) ?? [])
    .filter((run) => run.has('spec'));

/** The branch that a run's work belongs on. */
export const targetOf = ({ spec }: RunFolder): string => spec.target ?? spec.base.ref;

/** The command that brings stale work up to date. Where what it was built on must come first, that is the board's. */
export function refreshCommand(run: RunFolder): string[] {
  const outdatedBy = staleness();
  const isSound = (it: RunFolder) => hasShipped(it) && !outdatedBy(it);
  return ['gaffer', 'retry', foundationsOf(run).map(latestOf).every(isSound) ? run.id : (run.spec.board?.id ?? run.id)];
}

export const staleBecauseOf = ({ id, spec }: RunFolder): string =>
  `It was built on run ${id} of ${spec.task.id}, which has been retried since.`;

/** Makes a function that finds the superseded run, if any, on which a run's work rests. It remembers its answers. */
export function staleness(): (run: RunFolder) => RunFolder | undefined {
  const known = new Map<string, RunFolder | undefined>();
  return function outdatedBy(run): RunFolder | undefined {
    if (known.has(run.id)) return known.get(run.id);
    const foundations = run.has('settlement') ? [] : foundationsOf(run);
    const cause = foundations.find((it) => it.has('superseded')) ?? foundations.map(outdatedBy).find(Boolean);
    known.set(run.id, cause);
    return cause;
  };
}
