import type { Board, PlannedTask } from '../domain/board.js';
import type { InboxItem } from '../domain/inbox.js';
import type { MergeResult } from '../domain/merge.js';
import type { CurrentPlan, Target } from '../domain/plan.js';
import type { EndedRun, Run } from '../domain/run.js';
import type { Checkup, Collection, Reconciliation } from '../domain/upkeep.js';
import type { Watch } from '../domain/watch.js';
import type { SettleOptions } from '../run/delivery/settle.js';
import type {
  Abortable,
  ListOptions,
  ReviewOptions,
  RunHandle,
  ServiceOptions,
  ServiceStatus,
  StartOptions,
} from './api.js';
import type { BoardHandle, BoardOptions } from './board.js';
import type { Changes } from './changes.js';
import type { MergeOptions } from './merge.js';
import type { PlanOptions } from './plan.js';
import type { GcOptions } from './upkeep.js';
import type { StopWatchOptions, WatchOptions } from './watch.js';

/** Connects to Temporal, and starts the local service, only when a call needs them. */
export interface Gaffer extends AsyncDisposable {
  readonly home: string;
  start(options: StartOptions): Promise<RunHandle>;
  review(options: ReviewOptions): Promise<RunHandle>;
  /**
   * By run id, a unique prefix of one, or task id: its latest run in the repository around `repo`, by default the current
   * folder. Failing that, its latest anywhere, which refuses changes if several repositories have it. Throws `not_found`.
   */
  get(run: string, options?: { repo?: string }): Promise<RunHandle>;
  /** Newest first. */
  list(options?: ListOptions): Promise<Run[]>;

  /** Starts a run in which the planner turns a goal into task files. The run that it ends with has them as `plan`. */
  plan(options: PlanOptions): Promise<RunHandle>;
  /** The tasks of a planner's run as their files have them now, and the board that has run them. */
  readPlan(run: string): Promise<CurrentPlan>;
  /** What work that is started in a checkout now would aim at. */
  target(repo: string): Promise<Target>;

  /** Starts a run for each task, as its needs succeed. */
  board(options: BoardOptions): Promise<BoardHandle>;
  /** The tasks in order, and which are done already. Starts no agent, but may run the checks on the base. */
  planBoard(options: BoardOptions): Promise<PlannedTask[]>;
  /** By id, or a unique prefix of one. Throws `not_found`. */
  getBoard(id: string): Promise<BoardHandle>;
  /** The boards in this home, newest first. One that cannot be read is left out, with a notice. */
  listBoards(): Promise<Board[]>;

  /** Keeps taking the open issues with a label. Called again, it takes up today's settings and environment. */
  watch(options: WatchOptions): Promise<Watch>;
  /** Takes no more issues. Live runs go on, and their issues are kept up to date. Throws `not_found`. */
  stopWatch(options: StopWatchOptions): Promise<Watch>;
  /** The watches in this home that have not stopped. */
  listWatches(): Promise<Watch[]>;

  /** What needs a person, in every repository of this home, most urgent first. Needs no service. A cluster adds the runs that ended without their host. */
  inbox(options?: Abortable): Promise<InboxItem[]>;

  /**
   * Lands work through the merge queue, in the order of its needs, and waits for that. Work that ended `unresolved` first
   * gets the checks, proof and review that it has not had. Starts no coder: what conflicts or fails the checks is left.
   * Aborting ends the wait, not the merge.
   */
  merge(options: MergeOptions): Promise<MergeResult>;

  /**
   * Looks whether an ended run's work has landed, at origin too, and records that as its `settlement`. With `discard`,
   * work that has not is given up. A run that has been retried stands for its latest retry. No outcome changes.
   */
  settle(run: string, options?: SettleOptions): Promise<EndedRun>;

  /** One stream for the whole home. It yields at once, and then says what to read again. Starts no service. */
  changes(options?: Abortable): AsyncIterable<Changes>;
  /** The repository around the current folder, then those of the latest runs and boards, then the open ones. */
  repos(): Promise<string[]>;
  /** A secret that only this home's owner can read, for an interface that must tell the owner from others. */
  token(): Promise<string>;

  /** Makes one reconciliation pass over this home, from this process. What needs no answer from Temporal is done without one. */
  reconcile(options?: Abortable): Promise<Reconciliation>;
  /** Removes what old runs have left and nothing needs: their files, branches that landed or were discarded, and caches. */
  gc(options?: GcOptions): Promise<Collection>;
  /** Looks at all that a run in a repository depends on, and changes nothing. */
  doctor(options?: { repo?: string; config?: string }): Promise<Checkup>;

  /** Writes a gaffer.toml from what the repository and PATH hold. Never overwrites one. */
  init(options?: { repo?: string }): Promise<{ file: string; text: string }>;
  /** Starts the local service. Whoever reaches its Temporal can run code in the `repos` that this opens. */
  up(options?: ServiceOptions): Promise<ServiceStatus>;
  /** Stops the local service; running coders go on. With options, only undoes what `up` did with them. */
  down(options?: ServiceOptions): Promise<void>;
  status(): Promise<ServiceStatus>;
  /** The list of runs in the Temporal UI. Null while the local service is down, or a cluster's UI is not known. */
  url(): Promise<string | null>;
  /** Ends this client's waits and connections, so that the process can exit. Runs and the service go on. */
  close(): Promise<void>;
}
