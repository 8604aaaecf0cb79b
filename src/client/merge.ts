import type { LeftWork, MergeResult } from '../domain/merge.js';
import type { Abortable, RunHandle } from './api.js';
import type { ClientContext } from './context.js';

export type { LeftWork, MergeResult };

export interface MergeOptions extends Abortable {
  /** Runs, named as for `get`. One that is given with the `commit` that you saw is left if its work is another by now. */
  runs?: (string | { run: string; commit: string })[];
  /** A board, of which all the shipped work is meant. */
  board?: string;
  /** One commit for each task. By default, as the configuration and each run's own flags say. */
  squash?: boolean;
  /** The branch to land on. By default, the one that each run started from. */
  base?: string;
  /** Is given the run that does the merging, to follow or stop it. There is one for each target. */
  onRun?: (run: RunHandle) => void;
}

export interface MergeCalls {
  /**
   * Lands work through the merge queue, in the order of its needs, and waits for that. Work that ended `unresolved` first
   * gets the checks, proof and review that it has not had. Starts no coder: what conflicts or fails the checks is left. Aborting ends the wait, not the merge.
   */
  merge(options: MergeOptions): Promise<MergeResult>;
}

export const mergeCalls = (context: ClientContext): MergeCalls => ({
  merge: async (options) => (await import('./merging.js')).merge(context, options),
});
