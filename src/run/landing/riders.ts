// The run whose turn it is takes the others that wait for its target along, so that one check serves them all.

import { isDeepStrictEqual } from 'node:util';
import type { Landable } from '../../domain/merge.js';
import type { Spec } from '../../domain/spec.js';
import { unreleasedRuns } from '../../store/runs.js';
import { isEarned } from '../delivery/earned.js';
import { OpenRun } from '../open-run.js';
import { objectionTo, requireCandidate } from '../rounds.js';

/** All that decides where work lands, and what it must pass first. */
const routeOf = ({ mode, commonDir, repo, target, config }: Spec) => {
  const { deliver, setup, checks, copy, sandbox } = config;
  return { mode, commonDir, repo, target, deliver, setup, checks, copy, sandbox };
};

export const landableOf = (run: OpenRun, round: number): Landable => ({
  runId: run.spec.id,
  taskId: run.spec.task.id,
  commit: requireCandidate(run, round).commit,
  squash: run.config.squash === true,
});

/** In the order in which they became ready. */
export function ridersOf(run: OpenRun): Landable[] {
  const waiting: { work: Landable; since: string }[] = [];
  for (const folder of unreleasedRuns(run.folder.home).filter(({ id }) => id !== run.spec.id)) {
    try {
      if (!isDeepStrictEqual(routeOf(folder.spec), routeOf(run.spec))) continue;
      const other = new OpenRun(folder);
      const { round, at: since = '' } = other.events.of('phase.started').at(-1) ?? {};
      if (!round || !other.isOpen || !isEarned(other, round) || objectionTo(other, round)) continue;
      waiting.push({ work: landableOf(other, round), since });
    } catch {
      // A run that is being admitted or removed, or cannot be read, waits for no turn.
    }
  }
  return waiting.sort((a, b) => a.since.localeCompare(b.since)).map(({ work }) => work);
}
