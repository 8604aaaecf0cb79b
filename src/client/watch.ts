import type { IssueState, Watch } from '../domain/watch.js';
import type { Abortable, RepoOptions } from './api.js';
import type { ClientContext } from './context.js';

export type { IssueState, Watch };

export interface WatchOptions extends RepoOptions {
  label: string;
  /** The time between two looks at the issues, as a duration or in seconds. Default: 1m. */
  every?: string | number;
  /** How many issues are worked on at once. Default: 4. */
  jobs?: number;
  /** In US dollars. Once its runs have cost this much, the watch starts no more. */
  totalBudget?: string | number;
  preflight?: boolean;
}

export interface StopWatchOptions extends Abortable {
  label: string;
  repo?: string;
}

export interface WatchCalls {
  /** Keeps taking the open issues with a label. Called again, it takes up today's settings and environment. */
  watch(options: WatchOptions): Promise<Watch>;
  /** Takes no more issues. Live runs go on, and their issues are kept up to date. Throws `not_found`. */
  stopWatch(options: StopWatchOptions): Promise<Watch>;
  /** The watches in this home that have not stopped. */
  listWatches(): Promise<Watch[]>;
}

const watching = () => import('./watching.js');

export const watchCalls = (context: ClientContext): WatchCalls => ({
  watch: async (options) => (await watching()).startWatch(context, options),
  stopWatch: async (options) => (await watching()).stopWatch(context, options),
  listWatches: async () => (await watching()).listWatches(context),
});
