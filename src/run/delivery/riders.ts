// The run whose turn it is takes the others that wait for its target along, so that one check serves them all.

import { isDeepStrictEqual } from 'node:util';
import { blocks } from '../../domain/check.js';
import type { Landable } from '../../domain/merge.js';
import type { Spec } from '../../domain/spec.js';
import { holds } from '../../git/stacking.js';
import { RunFolder } from '../../store/run-folder.js';
import { unreleasedRuns } from '../../store/runs.js';
import { checksOn, recordCheck } from '../checks/candidate.js';
import { checkItems, doneWhenCommand } from '../checks/done-when.js';
import { blockingChecks } from '../checks/remembered.js';
import { OpenRun } from '../open-run.js';
import { objectionTo, requireCandidate } from '../rounds.js';
import type { Rider } from '../steps.js';
import { isEarned } from './earned.js';
import { stackUp } from './stack.js';

/** All that decides where work lands, and what it must pass first. */
const routeOf = ({ commonDir, repo, target, config }: Spec) => {
  const { deliver, setup, checks, copy, sandbox } = config;
  return { commonDir, repo, target, deliver, setup, checks, copy, sandbox };
};

export const openRider = (run: OpenRun, { runId }: Rider): OpenRun =>
  new OpenRun(new RunFolder(run.folder.home, runId), run.signal);

/** Stacks the work of the runs that wait on `own`, in the order in which they became ready. What conflicts stays behind. */
export async function gatherRiders(run: OpenRun, tip: string, own: string): Promise<Rider[]> {
  const waiting: (Landable & { round: number; since: string })[] = [];
  for (const folder of unreleasedRuns(run.folder.home)) {
    const ready = folder.id === run.spec.id ? undefined : await readiness(run, folder, tip).catch(() => undefined);
    if (ready) waiting.push(ready);
  }
  waiting.sort((a, b) => a.since.localeCompare(b.since));
  const { layers } = await stackUp(run, own, waiting, []);
  return layers.map((layer) => ({ ...layer, round: waiting.find(({ runId }) => runId === layer.runId)?.round ?? 1 }));
}

async function readiness(run: OpenRun, folder: RunFolder, tip: string) {
  if (!isDeepStrictEqual(routeOf(folder.spec), routeOf(run.spec)) || folder.spec.mode !== 'task') return undefined;
  const other = new OpenRun(folder);
  const latest = other.events.of('phase.started').at(-1);
  if (!other.isOpen || !latest || !isEarned(other, latest.round) || objectionTo(other, latest.round)) return undefined;
  const { commit, base } = requireCandidate(other, latest.round);
  // Work that has landed has only to notice. Work whose base was taken off the target gets a warning in its own turn.
  if ((await holds(run.git, tip, commit)) || !(await holds(run.git, tip, base))) return undefined;
  const { id: runId, task, config } = other.spec;
  const work = { runId, taskId: task.id, commit, squash: config.squash === true, after: [], landedBefore: [] };
  return { ...work, round: latest.round, since: latest.at };
}

/** The riders that pass together with this run: all of them, or else half as many, and so on down to none. */
export async function greenRiders(run: OpenRun, round: number, riders: Rider[]): Promise<Rider[]> {
  for (let count = riders.length; count > 0; count = Math.floor((count - 1) / 2)) {
    if (await passTogether(run, round, riders.slice(0, count))) return riders.slice(0, count);
  }
  return [];
}

async function passTogether(run: OpenRun, round: number, riders: Rider[]): Promise<boolean> {
  const { commit } = riders.at(-1) as Rider;
  const checks = blockingChecks(run);
  for (const other of riders.map((rider) => openRider(run, rider))) {
    if ((await checkItems(other, commit))?.result === 'failed') return false;
    const command = doneWhenCommand(other);
    if (command) checks.push({ ...command, name: `${command.name} of ${other.spec.task.id}` });
  }
  // A failure may be any rider's, so it is no part of this run's story. A pass is part of everyone's.
  const results = await checksOn(run, round, commit, checks);
  if (results.some(blocks)) return false;
  for (const check of results.filter(({ name }) => blockingChecks(run).some((it) => it.name === name))) {
    recordCheck(run, round, commit, check);
    for (const rider of riders) recordCheck(openRider(run, rider), rider.round, commit, check);
  }
  return true;
}
