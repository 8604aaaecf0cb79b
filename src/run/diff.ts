import { patchOf } from '../git/history.js';
import type { OpenRun } from './open-run.js';

/** A run's change as a patch, or as a list of its files. */
export async function diffOf(run: OpenRun, stat: boolean): Promise<Buffer> {
  const change = run.events.of('commit.created').at(-1);
  if (!change) return Buffer.alloc(0);
  if (!stat) return patchOf(run.git, change.base, change.commit);
  const command = ['diff-tree', '-r', '-M', '--stat=100', change.base, change.commit];
  const { stdout } = await run.git.run(command, { config: ['core.quotePath=false'] });
  return Buffer.from(stdout);
}
