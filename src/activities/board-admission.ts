import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { assertBoardChecked, boardTicket, createBoard } from '../board/create.js';
import { planBoard } from '../config/board-plan.js';
import { parseBoardStart } from '../config/start-schema.js';
import { DEFAULT_JOBS } from '../domain/board.js';
import type { BoardTicket, RawBoard } from '../domain/board-interface.js';
import { GafferError, refused } from '../domain/errors.js';
import { assertInCheckout } from '../run/admission/hidden-tests.js';
import { readSource } from '../run/admission/source.js';
import { assertDeliverable } from '../run/delivery/forge.js';
import { redactor } from '../run/environment/redact.js';
import { type BoardFolder, storedBoards } from '../store/board-folder.js';
import { openedAs } from '../store/opened.js';
import { heartbeating, ownWorkflowId } from './context.js';
import type { Host } from './types.js';

export interface BoardRequest {
  start: RawBoard;
  /** Temporal's id for the workflow's first execution, which a retry of this activity and a Reset both keep. */
  execution: string;
}

export function boardAdmissionActivities({ home, server, env }: Host) {
  async function create({ start, execution }: BoardRequest): Promise<BoardFolder> {
    const {
      repo: name,
      tasks,
      base,
      overrides,
      jobs = DEFAULT_JOBS,
      preflight = true,
      totalBudget,
    } = parseBoardStart(start);
    const repo = openedAs(home, server, name);
    if (!repo) throw refused(`${name} is not open on ${home.host}.`);
    const signal = Context.current().cancellationSignal;
    const { source } = await readSource({ ...overrides, repo, base, home, env, signal });
    for (const task of tasks) assertInCheckout(source, task);
    const warnings = [...source.warnings, ...(await assertDeliverable(source, env))];
    const workflowId = ownWorkflowId();
    const plan = { name: workflowId, tasks: planBoard(tasks, source.config.deliver), jobs, preflight, totalBudget };
    const draft = { ...plan, source: { ...source, warnings }, server, workflowId, execution };
    await assertBoardChecked(draft, env);
    const { board } = await createBoard(home, draft, env);
    if (board.spec.execution !== execution) throw refused(`These tasks are under way already, as ${board.id}.`);
    return board;
  }

  return {
    /** Freezes a board that was started through Temporal, in a repository that this host has opened. */
    async admitBoard(asked: BoardRequest): Promise<BoardTicket> {
      const earlier = storedBoards(home).findLast((board) => board.read('spec')?.execution === asked.execution);
      const board = await heartbeating(
        () => ({ host: home.host }),
        async () => earlier ?? create(asked),
      ).catch((error) => {
        if (!(error instanceof GafferError)) throw error;
        const type = error.code === 'invalid_input' ? error.code : 'not_admitted';
        throw ApplicationFailure.nonRetryable(redactor(env)(error.message), type);
      });
      return boardTicket(board);
    },
  };
}
