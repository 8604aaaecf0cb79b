import type { LeftWork, MergeResult } from '../domain/merge.js';
import type { Abortable, RunHandle } from './api.js';

export type { LeftWork, MergeResult };

export interface MergeOptions extends Abortable {
  /** Runs, named as for `get`. One that is given with the `commit` that you saw is left if its work is another by now. */
  runs?: (string | { run: string; commit: string })[];
  /** A board, of which all the work that is ready is meant. */
  board?: string;
  /** Only what is `verified`. With no runs and no board, all that is ready in `repo`. What landed and was undone must be named. */
  verified?: boolean;
  /** Any folder in the repository, which is also where a task's id is looked up first. Default: the current folder. */
  repo?: string;
  /** By default, as the configuration and each run's own flags say. */
  sandbox?: boolean;
  /** One commit for each task. By default, as the configuration and each run's own flags say. */
  squash?: boolean;
  /** The branch to land on. By default, the one that each run started from. */
  base?: string;
  /** Is given the run that does the merging, to follow or stop it. There is one for each target. */
  onRun?: (run: RunHandle) => void;
}
