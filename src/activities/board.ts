import { Context } from '@temporalio/activity';
import { type Client, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { endBoard, fenceBoard, runsToStop } from '../board/end.js';
import { OpenBoard } from '../board/open-board.js';
import { type BoardTask, foldTasks, tally } from '../domain/board.js';
import type { Standing, Starts } from '../domain/board-interface.js';
import type { Started } from '../domain/board-ledger.js';
import { GafferError, refused } from '../domain/errors.js';
import { type Ending, ending, STOP_REQUESTED, succeeded, TERMINATED } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import { clip } from '../domain/text.js';
import { until } from '../files/watch.js';
import { endRun } from '../run/ending/end.js';
import { OpenRun } from '../run/open-run.js';
import { BoardFolder } from '../store/board-folder.js';
import { shownAs } from '../store/contest.js';
import { RunFolder } from '../store/run-folder.js';
import { resultOf } from '../temporal/executions.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { endIfOrphan } from '../upkeep/orphans.js';
import { boardAdmissionActivities } from './board-admission.js';
import { heartbeating, ownWorkflowId } from './context.js';
import type { Host } from './types.js';

/** How many of the tasks that did not succeed a board's page names. Each answer that lists them is in its history. */
const NAMED_FAILURES = 15;

export function boardActivities(host: Host) {
  const { home, client, server } = host;
  const workflows = runWorkflows(server, async () => client);
  // A plan may be 32 MiB, so it is read once.
  const boards = new Map<string, OpenBoard>();

  /** No workflow but the board's own may act on it. */
  function ownBoard(id: string): OpenBoard {
    for (const [other, { isCurrent }] of boards) if (!isCurrent) boards.delete(other);
    try {
      const board = boards.get(id) ?? new OpenBoard(new BoardFolder(home, id), (run) => endIfOrphan(run, workflows));
      if (!board.folder.hadWorkflow(ownWorkflowId())) {
        throw refused(`Board ${id} belongs to another workflow.`);
      }
      boards.set(id, board);
      return board;
    } catch (error) {
      throw error instanceof GafferError ? ApplicationFailure.nonRetryable(error.message, 'not_admitted') : error;
    }
  }

  /** A workflow that is reset after its board has gone on in another has nothing left to do. */
  const isPast = ({ folder }: OpenBoard) => folder.spec.workflowId !== ownWorkflowId();

  function follow({ workflowId, runId }: Started): Promise<Run | Ending> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, Context.current().cancellationSignal]);
    const closed = resultOfWorkflow(client, workflowId, signal);
    return heartbeating(
      () => ({ workflowId }),
      () => (runId ? endOfRun(new RunFolder(home, runId), closed, signal) : closed),
    ).finally(() => over.abort());
  }

  return {
    ...boardAdmissionActivities(host),

    startTasks: ({ id, seats, flying }: { id: string; seats: number; flying: string[] }): Promise<Starts> =>
      heartbeating(
        () => ({ board: id }),
        async () => {
          const board = ownBoard(id);
          const starts = isPast(board)
            ? { starts: [], more: false, stopped: false }
            : await board.startTasks(seats, flying);
          // A Reset has made the workflow forget how the tasks before have ended.
          return flying.length === 0 ? { ...starts, standing: soFar(board) } : starts;
        },
      ),

    /** Waits for a task's run to end and records its result. Answers with the results so far. */
    async followTask({ id, task }: { id: string; task: string }): Promise<Standing> {
      const board = ownBoard(id);
      const started = board.folder.unfinished.get(task);
      if (started && !isPast(board)) await board.finish(task, await follow(started));
      return soFar(board);
    },

    async endBoard({ id, stopped }: { id: string; stopped: boolean }) {
      const board = ownBoard(id);
      const { folder } = board;
      if (isPast(board)) return { id, ...standingOf(folder.tasks()), stopped: false, more: false };
      if (stopped) await fenceBoard(folder, 'requested');
      // A workflow that was reset may not have heard of all its runs yet.
      const unheardOf = runsToStop(folder);
      const more = await heartbeating(
        () => ({ board: id }),
        async () => {
          await Promise.all(unheardOf.map((run) => run.custody === 'held' && endRun(new OpenRun(run), STOP_REQUESTED)));
          await board.writeBack();
          return !(await endBoard(folder, ownWorkflowId()));
        },
      );
      boards.delete(id);
      return { id, ...standingOf(folder.tasks()), stopped: folder.has('stopped'), more };
    },
  };
}

const soFar = ({ folder }: OpenBoard): Standing =>
  standingOf(foldTasks(folder.spec.tasks, folder.results, new Map()).filter(({ status }) => status !== 'pending'));

function standingOf(tasks: BoardTask[]): Standing {
  const failed = tasks
    .filter(({ status }) => status !== 'running' && !succeeded(status))
    // So that what is blocked crowds out none of its causes.
    .sort((a, b) => Number(a.status === 'blocked') - Number(b.status === 'blocked'))
    .slice(0, NAMED_FAILURES)
    .map(({ id, title, status, message }) => ({ id, title: clip(title, 100), status, message: clip(message, 200) }));
  return { tasks: tally(tasks), failed };
}

/** The run, or why its workflow closed without one. */
const resultOfWorkflow = (client: Client, workflowId: string, signal: AbortSignal): Promise<Run | Ending> =>
  client
    .withAbortSignal(signal, () => resultOf<Run>(client, workflowId))
    .catch((error) => {
      signal.throwIfAborted();
      if (!(error instanceof WorkflowFailedError || error instanceof WorkflowNotFoundError)) throw error;
      const { cause } = error;
      return cause instanceof ApplicationFailure ? ending('errored', 'not_admitted', cause.message) : TERMINATED;
    });

/** The folder has the last word: a run can be ended without its workflow, and a workflow closed without its run. */
async function endOfRun(run: RunFolder, closed: Promise<unknown>, signal: AbortSignal): Promise<Run | Ending> {
  const isOver = () => (run.custody === 'held' ? undefined : true);
  await Promise.race([closed, until(run.dir, isOver, { signal, everyMs: 5000 })]);
  if (!run.has('spec')) return TERMINATED;
  if (!isOver()) await endRun(new OpenRun(run), TERMINATED);
  return shownAs(run).view();
}
