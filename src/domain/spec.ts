import type { Base } from './base.js';
import type { AgentKind, Config, Overrides } from './config.js';
import type { Warning } from './events.js';
import type { Remembered } from './judge/memory.js';
import type { Landable } from './merge.js';
import type { Objection } from './objection.js';
import type { Task } from './task.js';
import type { Session } from './turn.js';

/** The version of a run's folder. Raise it only together with a migration. */
export const FORMAT = 1;

/** All that a run was asked, frozen at admission. */
export interface Spec {
  format: typeof FORMAT;
  id: string;
  workflowId: string;
  /** Of a start through Temporal, whose workflow id may be used again: Temporal's id for its first execution. */
  execution?: string;
  /** `local` for the embedded Temporal, else the cluster's address and namespace. */
  server: string;
  host: string;
  /** `review` is stored for every run of commits that exist already. `purposeOf` tells those apart. */
  mode: 'task' | 'review' | 'plan';
  task: Task;
  config: Config;
  /** The file and the flags that were named at the start, for a retry to read again. */
  configFile?: string;
  overrides: Overrides;
  /** The text of the configured `plan`. */
  plan?: string;
  /** The repository as it was named: a checkout's top folder, or a URL. */
  repo: string;
  /** The user's checkout, or this host's mirror of the URL. */
  checkout: string;
  commonDir: string;
  /** Folders of the checkout that the submitter's Python imports through an editable install. */
  editable: string[];
  base: Base;
  /** Where the run's branch begins: the base, an earlier run's work, or the commit under review. */
  start: string;
  branch: string;
  /** The folder that holds the run's worktrees, under its id. Without one, that is `work` in the home. */
  workRoot?: string;
  /** The branch that `merge` moves and that a pull request aims at. */
  target: string | null;
  /** Whether preflight may find the task already done. */
  preflight: boolean;
  retry?: Retry;
  /** `folder` holds the board's task files. `workflowId` grants seats, which a run that a person began does not need. */
  board?: {
    id: string;
    workflowId?: string;
    folder?: string;
    /** Whether the board has a total budget. */
    capped?: boolean;
    /** True for a retry whose success is not to start the tasks that need it. */
    only?: boolean;
  };
  /** The runs whose branches are part of the base. Once one of them is superseded, this run's work is stale. */
  builtOn?: string[];
  /** Of a planner's run: the folder that its task files go into. */
  planDir?: string;
  /** Of the run that takes a board's tasks to one pull request: the branch on which they were merged. */
  partsOn?: string;
  /** The shipped work that this run is to land, in order. Such a run has no phase but its delivery. */
  batch?: Landable[];
  warnings: Warning[];
  startedAt: string;
  deadline: string;
}

/** What a run inherits from the run that it retries. */
export interface Retry {
  of: string;
  guidance: string[];
  /** What stood against that run's work when it ended. */
  objection?: Objection;
  /** The last review of that work, on whose blockers the next one rules. */
  reviewed?: Remembered;
  /** The first run's branch name, under which every retry pushes, so that one pull request serves them all. */
  publishAs: string;
  /** The coder's latest conversation, to go on with. */
  conversation?: { kind: AgentKind; session: Session };
  /** The commits that a person has added to the branch since, each as its short id and subject. */
  byHand?: string[];
  /** Names the newer work that Gaffer has merged into the branch since. */
  caughtUpWith?: string;
  /** Set when `start` is finished work. It is then the first round's candidate, and no coder is started for it. */
  finished?: { summary: string | null };
  /** Set when a person has the first round, in place of a coder. It identifies the process that has their terminal. */
  takeover?: { pid: number; start: number; boot: string };
}

/** The part of a spec that comes from the repository and its configuration. It serves any number of tasks. */
export type Source = Pick<
  Spec,
  | 'mode'
  | 'repo'
  | 'checkout'
  | 'commonDir'
  | 'editable'
  | 'base'
  | 'target'
  | 'config'
  | 'configFile'
  | 'overrides'
  | 'plan'
  | 'warnings'
>;

/** Whether `start` is the first round's candidate, so that no coder is started for that round. */
export const startsFinished = ({ retry, partsOn }: Spec): boolean => (retry ? retry.finished : partsOn) !== undefined;

/** A run plans, has a task coded, reviews commits that exist already, or checks and merges work that was coded before. */
export function purposeOf({ mode, config }: Pick<Spec, 'mode' | 'config'>): 'plan' | 'code' | 'review' | 'merge' {
  if (mode === 'plan') return 'plan';
  if (mode === 'task') return 'code';
  return config.deliver === 'merge' ? 'merge' : 'review';
}
