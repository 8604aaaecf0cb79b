import { readRecord } from '../files/records.js';
import type { Sought } from '../git/landed.js';
import type { RunFolder } from '../store/run-folder.js';

/** The change that a run made last, unless that is empty. */
export function changeOf(run: RunFolder): (Required<Sought> & { round: number }) | undefined {
  const last = run.events.of('commit.created').at(-1);
  if (!last?.diff.files) return undefined;
  const { status, reason } = run.read('outcome') ?? {};
  const isFinished = status === 'shipped' || (status === 'unresolved' && reason !== 'needs_input');
  return { base: last.base, commit: last.commit, round: last.round, isUnfinished: !isFinished };
}

/** The paths that a round's change touches. */
export function pathsOf(run: RunFolder, round: number): string[] | undefined {
  const stored = (step: string) =>
    readRecord<{ result: { paths: string[] } }>(run.path('steps', `${round}.${step}.json`));
  return (stored('restored') ?? stored('candidate'))?.result.paths;
}
