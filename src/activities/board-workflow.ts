import { statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { RunBoardInput } from '../domain/board-interface.js';
import { messageOf } from '../domain/errors.js';
import { inline } from '../domain/markdown.js';
import { clip, plural } from '../domain/text.js';
import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { boardTicket } from '../run/board/create.js';
import { endBoard, fenceBoard, liveRunsOf } from '../run/board/end.js';
import { type BoardFolder, storedBoards } from '../run/board/folder.js';
import type { Home } from '../store/home.js';

/** A board is written in two steps that follow each other at once. One that is half written for this long is dead. */
const WRITING_MS = 10 * 60_000;

/**
 * Starts a board's workflow if it has none, and closes the board if its workflow has closed. Any number of processes
 * may try. Answers with what it did, if anything.
 */
export async function attendBoard(client: Client, board: BoardFolder): Promise<string | undefined> {
  const described = await client.workflow
    .getHandle(board.spec.workflowId)
    .describe()
    .catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  if (board.has('ended')) return undefined;
  if (!described) {
    await startBoardWorkflow(client, board);
    return 'Started its workflow.';
  }
  if (['RUNNING', 'CONTINUED_AS_NEW'].includes(described.status.name)) return undefined;
  await fenceBoard(board, 'terminated');
  await endBoard(board);
  return `Closed it, since its workflow had closed. ${plural(liveRunsOf(board).length, 'run')} here will go on.`;
}

async function startBoardWorkflow(client: Client, board: BoardFolder): Promise<void> {
  const { workflowId, name, tasks } = board.spec;
  const input: RunBoardInput = { board: await boardTicket(board) };
  try {
    await client.workflow.start('runBoard', {
      args: [input],
      workflowId,
      taskQueue: WORKFLOW_QUEUE,
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      workflowTaskTimeout: '5s',
      staticSummary: `${inline(clip(name, 80))}: ${plural(tasks.length, 'task')}`,
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
}

/** Attends to each of a home's boards that has not ended. One that cannot be attended to does not hide the others. */
export async function reconcileBoards(client: Client, home: Home, server: string) {
  const done: { board: string; message: string }[] = [];
  for (const board of storedBoards(home).filter((each) => !each.has('ended'))) {
    const message = await reconcile(client, board, server).catch((error) => `Left as it is: ${messageOf(error)}`);
    if (message) done.push({ board: board.id, message });
  }
  return done;
}

async function reconcile(client: Client, board: BoardFolder, server: string): Promise<string | undefined> {
  if (board.has('spec')) return board.spec.server === server ? attendBoard(client, board) : undefined;
  if (Date.now() - statSync(board.dir).mtimeMs < WRITING_MS) return undefined;
  await rm(board.dir, { recursive: true, force: true });
  return 'Removed it, since its start was cut short.';
}
