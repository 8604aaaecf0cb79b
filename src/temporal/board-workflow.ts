import type { Client } from '@temporalio/client';
import { defineSearchAttributeKey } from '@temporalio/common';
import { boardTicket } from '../board/create.js';
import { endBoard, fenceBoard, liveRunsOf } from '../board/end.js';
import type { RunBoardInput } from '../domain/board-interface.js';
import { summary } from '../domain/pages/markdown.js';
import { attributesOfLiveBoard } from '../domain/search-attributes.js';
import { plural } from '../domain/text.js';
import type { BoardFolder } from '../store/board-folder.js';
import { unlessGone } from './executions.js';
import { startOnce } from './start-workflow.js';
import { BOARD_TASK_TIMEOUT } from './timeouts.js';

/**
 * Starts a board's workflow if it has none, and closes the board if its workflow has closed. Any number of processes
 * may try. Answers with what it did, if anything.
 */
export async function ensureBoardWorkflow(client: Client, board: BoardFolder): Promise<string | undefined> {
  const { workflowId } = board.spec;
  const described = await client.workflow.getHandle(workflowId).describe().catch(unlessGone);
  if (board.has('ended') || board.spec.workflowId !== workflowId) return undefined;
  if (!described) {
    await startBoardWorkflow(client, board);
    return 'Started its workflow.';
  }
  if (['RUNNING', 'CONTINUED_AS_NEW'].includes(described.status.name)) return undefined;
  await fenceBoard(board, 'terminated');
  await endBoard(board, workflowId);
  return `Closed it, since its workflow had closed. ${plural(liveRunsOf(board).length, 'run')} here will continue.`;
}

/** Tells a board that it has more to do. One that does not hear finds out before it ends. */
export async function wakeBoard(client: Client, board: BoardFolder): Promise<void> {
  if (board.has('ended') || (await ensureBoardWorkflow(client, board))) return;
  await client.workflow.getHandle(board.spec.workflowId).signal('wake').catch(unlessGone);
}

async function startBoardWorkflow(client: Client, board: BoardFolder): Promise<void> {
  const { id, workflowId, name, tasks, source } = board.spec;
  const attributes = Object.entries(attributesOfLiveBoard({ id, repo: source.repo, host: board.home.host }));
  const input: RunBoardInput = { board: await boardTicket(board) };
  await startOnce(client, 'runBoard', {
    workflowTaskTimeout: BOARD_TASK_TIMEOUT,
    args: [input],
    workflowId,
    typedSearchAttributes: attributes.map(([name, value]) => ({
      key: defineSearchAttributeKey(name, 'KEYWORD'),
      value,
    })),
    staticSummary: summary(`${plural(tasks.length, 'task')}: ${name}`),
  });
}
