import type { Base } from './base.js';
import type { AgentKind, Config, Overrides } from './config.js';
import type { Warning } from './events.js';
import type { Carried, Lease } from './failover.js';
import type { Remembered } from './judge/memory.js';
import type { Landable, LeftWork } from './merge.js';
import type { Objection } from './objection.js';
import type { Task } from './task.js';
import type { Session } from './turn.js';

/** The version of a run's folder. Raise it only together with a migration. */
export const FORMAT = 2;

/** All that a run was asked, frozen at admission. */
export type Spec = Source & Frozen & Job;

/** What a run is for. */
export type Job = TaskJob | ReviewJob | PlanJob | MergeJob;
export type Mode = Job['mode'];

/** Has a task coded, checked, judged and delivered. */
export interface TaskJob {
  mode: 'task';
  task: Task;
  /** Whether preflight may find the task already done. */
  preflight: boolean;
  retry?: Retry;
  board?: BoardPlace;
  /** The runs whose work is part of the base, and must land first. */
  builtOn: string[];
  partsOn?: string;
  /** The rival that this run is, or goes on from. */
  rival?: RivalPlace;
}

export interface RivalPlace {
  /** The run that holds the contest. */
  contest: string;
  name: string;
  runId: string;
  /** A person chose it, in place of the one that Gaffer had. */
  byPerson?: true;
  /** A retry named another agent or model, so `[agent]` goes on in its place. */
  isReplaced?: true;
}

/** Checks and judges commits that exist already. */
export interface ReviewJob {
  mode: 'review';
  task: Task;
  retry?: Retry;
  board?: undefined;
}

/** Turns a goal into task files. */
export interface PlanJob {
  mode: 'plan';
  task: Task;
  planDir: string;
  retry?: Retry;
  board?: undefined;
}

/** Lands other runs' work. It has a name where the others have a task. */
export interface MergeJob {
  mode: 'merge';
  task: Pick<Task, 'id' | 'title'>;
  /** In the order of their needs. */
  batch: Landable[];
  /** What it was given too, and could not take. */
  left: LeftWork[];
  retry?: undefined;
  board?: undefined;
}

/** What comes from the repository and its configuration. It serves any number of tasks. */
export interface Source {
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
  /** The user named the base, and so lets a pull request publish its commits. */
  baseNamed?: boolean;
  /** The branch that `merge` moves and that a pull request aims at. */
  target: string | null;
  warnings: Warning[];
}

/** What admission adds. */
export interface Frozen {
  format: typeof FORMAT;
  id: string;
  workflowId: string;
  /** Of a start through Temporal, whose workflow id may be used again: Temporal's id for its first execution. */
  execution?: string;
  /** `local` for the embedded Temporal, else the cluster's address and namespace. */
  server: string;
  host: string;
  /** Where the run's branch begins: the base, an earlier run's work, or the commit under review. */
  start: string;
  branch: string;
  /** The folder that holds the run's worktrees, under its id. */
  workRoot: string;
  startedAt: string;
  deadline: string;
  /** Of a URL's task whose work can move to another host. */
  lease?: Lease;
}

export interface BoardPlace {
  id: string;
  /** Grants seats, which a run that a person began does not need. */
  workflowId?: string;
  /** Holds the board's task files. */
  folder?: string;
  /** Whether the board has a total budget. */
  capped?: boolean;
  /** True for a retry whose success is not to start the tasks that need it. */
  only?: boolean;
  /** What was done for the tasks that this one needs. */
  needs?: { id: string; title: string; summary: string | null; commit: string | null }[];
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
  accepted?: Accepted;
  /** Set when the run that it goes on from is known only by its checkpoint. */
  carried?: Carried;
  /** Set when a person has the first round, in place of a coder. It identifies the process that has their terminal. */
  takeover?: { pid: number; start: number; boot: string };
}

/** What a person has vouched for: lost tests by name, and files outside the task's paths. */
export interface Accepted {
  by: string;
  tests: string[];
  paths: string[];
}

/** For the steps that only runs with a task take. */
export function taskOf(job: Job): Task {
  if (job.mode === 'merge') throw new Error('A merge has no task.');
  return job.task;
}

export const foundationIds = (job: Job): string[] => (job.mode === 'task' ? job.builtOn : []);

/** Of the run that takes a board's tasks to one pull request: the branch on which they were merged. */
export const partsBranchOf = (job: Job): string | undefined => (job.mode === 'task' ? job.partsOn : undefined);

/** Whether `start` is the first round's candidate, so that no coder is started for that round. */
export const startsFinished = (job: Job): boolean =>
  job.mode === 'task' && (job.retry ? job.retry.finished : job.partsOn) !== undefined;
