import type { BoardTask, Tally } from './board.js';
import type { Budget } from './budget.js';
import type { TaskInput } from './task.js';
import type { RawStart, RunTaskInput } from './workflow-interface.js';

/** A board's start from the Temporal UI, the `temporal` program or an SDK. */
export interface RawBoard extends Pick<RawStart, 'repo' | 'base' | 'overrides' | 'preflight'> {
  tasks: TaskInput[];
  jobs?: number;
  totalBudget?: Budget;
}

/** What `runBoard` is told of a board. The tasks and their results stay in the board's folder. */
export interface BoardTicket {
  id: string;
  /** The task queue of the host that has that folder. */
  queue: string;
  jobs: number;
  /** How many runs may be under way, coding or not. */
  mostRuns: number;
}

/** A task's run, from its admission until the board has its result. */
export interface BoardRun {
  task: string;
  workflowId: string;
  /** True for a run that was there already, and is not the board's to stop. */
  joined: boolean;
  /** The round for which the run has, or last had or asked for, a coder's seat. */
  round: number;
  seat: 'held' | 'wanted' | 'free';
  /** When its wait for a rate limit ends, in milliseconds since the epoch. */
  limitedUntil?: number;
}

export interface RunBoardInput {
  board: BoardTicket;
  /** These two are carried over a continue-as-new. */
  flights?: BoardRun[];
  stopping?: boolean;
}

export interface RunBoardResult {
  id: string;
  tasks: Tally;
}

/** How a board's tasks have ended so far. */
export interface Standing {
  tasks: Tally;
  /** The first few that did not succeed. */
  failed: Pick<BoardTask, 'id' | 'title' | 'status' | 'message'>[];
}

/** `round` and `seat` say how far a run has come, for a board that was reset and hears of it a second time. */
export interface Start
  extends Pick<BoardRun, 'task' | 'workflowId' | 'joined'>,
    Partial<Pick<BoardRun, 'round' | 'seat'>> {
  title: string;
  input: RunTaskInput;
}

export interface Starts {
  starts: Start[];
  /** Whether asking again, before any run has ended, could start more. */
  more: boolean;
  stopped: boolean;
  standing?: Standing;
}

export const RELEASE_SEAT = 'releaseSeat';

/** A run's seat for its coder, by the board's workflow id and the board's count of the task's rounds. */
export interface HeldSeat {
  board: string;
  round: number;
}
