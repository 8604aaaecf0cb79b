import type { Overrides } from '../domain/config.js';
import type { RunEvent } from '../domain/events.js';
import type { ExaminersTest } from '../domain/exam/exam.js';
import type { Review } from '../domain/findings.js';
import type { Log, LogPart, LogRange } from '../domain/log.js';
import type { Status } from '../domain/outcome.js';
import type { EndedRun, Run } from '../domain/run.js';
import type { Task, TaskInput } from '../domain/task.js';
import type { TranscriptEntry } from '../domain/turn.js';

export interface ConnectOptions {
  /** Default: `GAFFER_HOME`, else the platform's state folder. */
  home?: string;
  /** Selects the Temporal server, and is the environment that agents and checks get. Default: `process.env`. */
  env?: NodeJS.ProcessEnv;
  /** Told what Gaffer picked, installed, restarted or passed over on its own. */
  onNotice?: (message: string) => void;
}

/** Aborting ends the wait, never the run. */
export interface Abortable {
  signal?: AbortSignal;
}

export interface FollowOptions extends Abortable {
  /** Keep going until the run has ended. Default: true. */
  follow?: boolean;
}

export interface RepoOptions extends Overrides, Abortable {
  /** Any folder inside the repository, or a URL that a worker has opened. Default: the current folder. */
  repo?: string;
  /** Default: HEAD. */
  base?: string;
  /** A configuration file to use in place of the repository's gaffer.toml. */
  config?: string;
}

export interface StartOptions extends RepoOptions {
  /** The task itself, a Markdown or YAML file that holds it, or the number of an issue. */
  task: TaskInput | { file: string; id?: string; tag?: string } | { issue: number; id?: string };
  /** False to start a coder even if the task looks done. */
  preflight?: boolean;
}

export interface ReviewOptions extends RepoOptions {
  /** The commits from `base` to here are judged. Default: HEAD. */
  ref?: string;
  /** The number of a pull request, in place of `base` and `ref`. */
  pr?: number;
  /** True to post the result on that pull request, as one review. */
  comment?: boolean;
  /** What the commits were meant to do. */
  task?: StartOptions['task'];
}

export interface ListOptions extends Abortable {
  /** Default: 20. */
  limit?: number;
  status?: Status | 'active';
  /** Only the runs that started then or later. */
  since?: Date;
  /** Only the runs of the repository around this folder, or of this URL. */
  repo?: string;
}

export type { ExaminersTest, Log, LogPart, LogRange, Review, TranscriptEntry };

export interface TranscriptOptions extends FollowOptions {
  /** Skip ahead when a process prints a lot: for a live view that shows only the latest. */
  latest?: boolean;
}

export interface RetryOptions extends Overrides, Abortable {
  /** Guidance for the coder, or the answer to its question. */
  text?: string;
  /** For a board's task: start none of the tasks that wait for it. */
  only?: boolean;
  /** The examiner's tests to commit on top of the work first: by their files, or with true those that it passes. */
  takeExam?: true | string[];
}

export type AcceptOptions = Omit<RetryOptions, 'text' | 'takeExam'>;

export interface TakeoverOptions extends Overrides, Pick<RetryOptions, 'only'> {
  /** A program and its arguments. Default: the agent's own interface on the coder's conversation, or else `SHELL`. */
  command?: string[];
  /** The file descriptors of its standard input, output and error. Default: this process's own. */
  stdio?: [number, number, number];
  /** Called with the worktree, just before the program starts in it. */
  onOpen?: (worktree: string) => void;
  /** Aborting ends the program and stops the new run, with its work saved. */
  signal?: AbortSignal;
}

export interface RunHandle {
  /** With rivals, that of the run which holds their contest. The handle answers for the chosen run once there is one. */
  readonly id: string;
  /** True when `start` found the task already running, and joined that run. */
  readonly joined: boolean;
  status(): Promise<Run>;
  events(options?: FollowOptions): AsyncIterable<RunEvent>;
  transcript(options?: TranscriptOptions): AsyncIterable<TranscriptEntry>;
  /** The task, as it was when the run started. */
  task(): Promise<Task>;
  /** One log for each of its processes, in the order of their starts. */
  logs(): Promise<Log[]>;
  /** A part of one of its `logs`, by name. As quick for a huge log as for a small one. */
  readLog(name: string, range?: LogRange): Promise<LogPart>;
  /** What each reviewer wrote for the latest verdict, with the lines that they pointed at. */
  reviews(): Promise<Review[]>;
  /** The examiner's tests that count, once they have been tried on the base. */
  exam(): Promise<ExaminersTest[]>;
  /** The change as a patch, or with `stat` as a list of files. For a live run, with its coder's latest edits. */
  diff(options?: { stat?: boolean }): Promise<Buffer>;
  /** Waits for the outcome, reviving the local service if it dies meanwhile. */
  result(options?: Abortable): Promise<EndedRun>;
  /** Throws `refused`, naming the phase, when no coder is running. */
  steer(text: string): Promise<void>;
  /** Ends the run and waits for that. Throws `unproven` when its processes cannot be proved gone. */
  stop(options?: { force?: boolean } & Abortable): Promise<EndedRun>;
  /** Starts a new run of the same task from this run's branch. */
  retry(options?: RetryOptions): Promise<RunHandle>;
  /** Vouches for the changed tests or the paths that had this run rejected. A new run takes the same commit on, with no coder. */
  accept(options?: AcceptOptions): Promise<RunHandle>;
  /** For a rival that was not chosen: a new run takes its work through the gates again, in place of the chosen one's. */
  choose(options?: AcceptOptions): Promise<RunHandle>;
  /**
   * Stops this run, and opens a program on its work. Resolves once that has exited, with the new run, which checks, judges
   * and delivers the work after exit 0, and otherwise only saves it.
   */
  takeover(options?: TakeoverOptions): Promise<RunHandle>;
  /** The run's page in the Temporal UI, where that is known. */
  url(): Promise<string | null>;
}

export interface ServiceOptions {
  /** Repositories to open to starts through Temporal. */
  repos?: string[];
  /** The service's start at every login. */
  atLogin?: boolean;
}

export interface ServiceStatus {
  temporal: { address: string | null; ui: string | null; pid: number | null };
  worker: { pid: number | null };
  /** The repositories that are open to whoever reaches this Temporal. */
  repos: string[];
}
