// What the check worktree was last given, so that the next commit knows what of it may stay.
import { readRecord, replaceFile } from '../../files/records.js';
import type { OpenRun } from '../open-run.js';

interface Contents {
  commit: string;
  /** Whether probes or faults have been in it, and so may be in all that was built there. */
  isDoctored: boolean;
  /** The round in which its set-up was finished. */
  setUpIn?: number;
}

const fileOf = (run: OpenRun): string => run.folder.path('indexes', 'check.json');

export const contentsOf = (run: OpenRun): Contents | undefined => readRecord<Contents>(fileOf(run));

export const noteContents = (run: OpenRun, contents: Contents): Promise<void> =>
  replaceFile(fileOf(run), JSON.stringify(contents));

/** Few tools delete the output of a source file that is gone, and a fresh clone would not have it. */
export async function mayKeepCache(run: OpenRun, commit: string): Promise<boolean> {
  const held = run.config.cache.length > 0 ? contentsOf(run) : undefined;
  if (!held) return true;
  const deleted = ['diff-tree', '-r', '-z', '--name-only', '--diff-filter=D', held.commit, commit];
  return !held.isDoctored && (await run.git.list(deleted)).length === 0;
}
