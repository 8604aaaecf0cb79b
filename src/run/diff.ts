import { patchOf } from '../git/history.js';
import type { OpenRun } from './open-run.js';
import { baseOf, candidateOf, objectionTo } from './rounds.js';
import { liveTree } from './saving.js';
import { lastRoundWorked } from './takeover.js';

/** A run's change as a patch, or as a list of its files. */
export async function diffOf(run: OpenRun, stat: boolean): Promise<Buffer> {
  const change = (await liveChange(run)) ?? run.events.of('commit.created').at(-1);
  if (!change) return Buffer.alloc(0);
  if (!stat) return patchOf(run.git, change.base, change.commit);
  const command = ['diff-tree', '-r', '-M', '--stat=100', change.base, change.commit];
  const { stdout } = await run.git.run(command, { config: ['core.quotePath=false'] });
  return Buffer.from(stdout);
}

/** The files of a coder whose round has not been saved yet. */
async function liveChange(run: OpenRun) {
  const round = lastRoundWorked(run);
  const isSaved = () => !round || candidateOf(run, round) || !run.worktree('coder').exists;
  if (!round || isSaved()) return undefined;
  // The run may end, and its worktree go, while that is read.
  const tree = await liveTree(run, round).catch((error) => (isSaved() ? undefined : Promise.reject(error)));
  const base = objectionTo(run, round - 1)?.merge ?? baseOf(run, round);
  return tree === undefined || isSaved() ? undefined : { base, commit: tree };
}
