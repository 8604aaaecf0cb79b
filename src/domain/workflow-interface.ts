import type { Overrides } from './config.js';
import type { Wait } from './events.js';
import type { Failover } from './failover.js';
import type { Halt } from './objection.js';
import type { Ending } from './outcome.js';
import { repoName } from './repo-name.js';
import type { Run } from './run.js';
import type { BoardPlace, Mode } from './spec.js';
import type { TaskInput } from './task.js';

/** Where every workflow runs. Activities run on the queue of the host that has the run's files. */
export const WORKFLOW_QUEUE = 'gaffer';

/** Short activities that end things have a queue of their own, which long activities cannot fill. */
export const controlQueueOf = (hostQueue: string): string => `${hostQueue}-control`;

/** Polled only by the hosts that opened the repository. Some clusters allow a name 255 bytes. */
export const repoQueueOf = (repo: string): string =>
  `gaffer-repo:${repoName(repo)
    .replace(/[^!-~]/g, '_')
    .slice(-200)}`;

/** An admitted run. */
export interface Ticket {
  run: Run;
  queue: string;
  mode: Mode;
  /** Whether any reviewer is configured. */
  reviewed: boolean;
  /** True if an examiner is to write tests beside the coder. */
  examined?: boolean;
  /** Set for the run that holds a contest, and for each of its rivals. */
  contest?: 'holds' | 'enters';
  superviseEvery: number | null;
  /** The workflow that grants turns at the run's target. */
  mergeQueue: string | null;
  /** The workflow of the board that the run belongs to. */
  board: string | null;
  /** True for a run that only lands other runs' work. */
  batch?: boolean;
  /** True for such a run while some of that work is still being checked. */
  awaitsEvidence?: boolean;
  /** Of a URL's task. */
  failover?: Failover;
}

/** A start from the Temporal UI, the `temporal` program or an SDK. */
export interface RawStart {
  /** A URL, or a checkout's absolute path, that some host has opened. */
  repo: string;
  task: TaskInput;
  base?: string;
  overrides?: Overrides;
  /** False to start a coder even if the task looks done. */
  preflight?: boolean;
  /** Commits to merge into the base: the work of the tasks that this one needs. */
  after?: string[];
  board?: BoardPlace;
  /** Of a board's task: how long a host that fails to admit it is given, in milliseconds. */
  hostTimeout?: number;
  /** Of a board's task that is retried: its last run, from whose checkpoint it goes on, and a person's guidance. */
  again?: { run: string; text?: string };
}

/** A retry through Temporal, of a run or of a task's latest run. */
export interface RawRetry {
  repo: string;
  retry: string;
  /** Guidance for the coder, or the answer to its question. */
  text?: string;
  only?: boolean;
  /** Vouches for what had the run rejected, as `gaffer accept` does. */
  accept?: boolean;
  /** Takes this rival's work in place of the chosen one's, as `gaffer choose` does. */
  choose?: boolean;
  /** Takes the examiner's tests into the work, as `gaffer exam --take` does. */
  takeExam?: true | string[];
  overrides?: Overrides;
}

/** A merge through Temporal, of runs, tasks or boards. */
export interface RawMerge {
  repo: string;
  merge: string[];
  /** Only what is verified: of those, or with none of the repository. */
  verified?: boolean;
  squash?: boolean;
  base?: string;
}

export type RawFollowUp = RawRetry | RawMerge;

export interface Whereabouts {
  host: string;
  queue: string;
}

/** The host that a raw start asks for admission. */
export interface Asking extends Whereabouts {
  /** When it offered that, by its own clock. An older run under the same workflow id is another start's. */
  since: string;
  /** The run that the start was given before it was reset. */
  run?: string;
}

/** A host that is willing to admit a raw start. */
export interface Offer extends Asking {
  /** How many runs it has, or is about to have. */
  load: number;
}

/** What a Reset must not lose: the host that was asked and the run that it gave, or why there is none. */
export type Asked = Partial<Asking> & { refused?: Ending };

/** How a host answers a raw start: with its run, the task's live run, the host that has the task, or no. */
export type Admitted = { ticket: Ticket } | { joined: Ticket } | { elsewhere: Whereabouts } | Refusal;

export interface Refusal {
  refused: Ending;
  /** `network`: another try may do better. `gone`: the checkpoint that was asked for is another run's, or done with. */
  cause?: 'network' | 'gone';
}

export const admittedWith = (ticket: Ticket, workflowId: string) =>
  ticket.run.workflowId === workflowId ? { ticket } : { joined: ticket };

export interface Steer {
  text: string;
}

/** A run whose own workflow was cut short, and the queue of its host. */
export interface OutcomeOf {
  id: string;
  queue: string;
}

export type RunTaskInput = RawStart | RawFollowUp | { admitted: Ticket } | { outcomeOf: OutcomeOf };

/** How a phase's activity answers: go on, halt, or come back later. */
export interface PhaseResult {
  run: Run;
  halt?: Halt;
  wait?: Wait & { until: string };
  /** The board has been told that the run's coder is gone. */
  seatFreed?: boolean;
}
