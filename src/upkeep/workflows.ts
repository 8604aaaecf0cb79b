import type { Ending } from '../domain/outcome.js';
import type { BoardFolder } from '../store/board-folder.js';
import type { RunFolder } from '../store/run-folder.js';

export type WorkflowState =
  /** It has a task or an activity under way. */
  | 'busy'
  /** It waits for a timer or a signal. */
  | 'asleep'
  /** Its code fails each time that it is run. */
  | 'stuck'
  /** It was asked to cancel, and has yet to close. */
  | 'cancelled'
  /** Also when its id has gone to a later start. */
  | 'closed'
  | 'missing';

export interface ListedWorkflow {
  workflowId: string;
  /** The run that it says it is for. */
  runId?: string;
}

/** The workflows of one server, as reconciliation needs them. A call that gets no answer throws. */
export interface Workflows {
  server: string;
  stateOf(run: RunFolder): Promise<WorkflowState>;
  /** How a run is to end, if its workflow has done without its host. */
  endingInAbsence(run: RunFolder): Promise<Ending | undefined>;
  /** Those of all hosts' runs. The list may lag. */
  open(): Promise<ListedWorkflow[]>;
  /** Those that lately closed before their run's outcome. */
  cutShort(): Promise<ListedWorkflow[]>;
  /** Sees to it that some workflow has the ended run as its result. False while its own is open, and may yet have. */
  publish(run: RunFolder): Promise<boolean>;
  start(run: RunFolder): Promise<void>;
  wake(run: RunFolder): Promise<void>;
  close(run: RunFolder): Promise<void>;
  /** Starts a board's workflow, or ends the board if that has closed. Says what it did, if anything. */
  ensureBoard(board: BoardFolder): Promise<string | undefined>;
}
