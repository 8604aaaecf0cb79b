import type { IssueState, Watch } from '../domain/watch.js';
import type { Abortable, RepoOptions } from './api.js';

export type { IssueState, Watch };

export interface WatchOptions extends RepoOptions {
  label: string;
  /** The time between two looks at the issues, as a duration or in seconds. Default: 1m. */
  every?: string | number;
  /** How many issues are worked on at once. Default: 4. */
  jobs?: number;
  /** In US dollars. Once its runs have cost this much, the watch starts no more. Or "none". Default: 250 in any 24 hours. */
  totalBudget?: string | number;
  preflight?: boolean;
}

export interface StopWatchOptions extends Abortable {
  label: string;
  repo?: string;
}
