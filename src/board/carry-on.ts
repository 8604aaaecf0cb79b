import { budgetSpent, resultOf, type TaskResult, usageOfTasks } from '../domain/board.js';
import { type Budget, limitOf } from '../domain/budget.js';
import type { Overrides } from '../domain/config.js';
import { invalidInput, refused } from '../domain/errors.js';
import { succeeded } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import type { Env } from '../git/git.js';
import { sourceToday } from '../run/admission/rejoin.js';
import { assertFits } from '../run/admission/retry.js';
import type { BoardFolder } from '../store/board-folder.js';
import { storedRun } from '../store/runs.js';
import { lineOf } from '../store/succession.js';
import { runsOfTask } from '../store/task-lock.js';
import { Works } from '../work/works.js';

export interface CarryOn extends Overrides {
  /** Guidance for the coders of the tasks that failed. */
  text?: string;
  /** A new cap, in dollars, on all that the board has spent and will spend. */
  totalBudget?: Budget;
}

/** The tasks that go on, the failed ones whose work has landed all the same, and the questions left to be answered. */
export type Carried = Record<'failed' | 'stale' | 'landed' | 'unstarted' | 'asking', string[]>;

/** Has a board go on with its failed, stale and unstarted tasks. Its workflow is then to be woken. */
export async function carryOn(board: BoardFolder, { text, totalBudget, ...flags }: CarryOn, env: Env) {
  const deliver = board.spec.whole ? 'pr' : board.spec.source.config.deliver;
  if (flags.deliver !== undefined && flags.deliver !== deliver) {
    throw invalidInput(`${board.id} delivers by ${deliver}, which its tasks' bases depend on. Leave out --deliver.`);
  }
  assertFits(text);
  const source = await sourceToday(board, flags, env);
  return board.locked(async (): Promise<Carried> => {
    if (board.has('stopped') && !board.has('ended')) throw refused(`${board.id} is stopping. Wait for it to end.`);
    adoptLaterRuns(board);
    board.collectResults();
    const carried = await whatGoesOn(board, new Works(board.home, env));
    const { failed, stale, landed, unstarted } = carried;
    if (text?.trim() && failed.length === 0) {
      throw refused(`No task of ${board.id} has failed and is yet to be retried, so no coder would receive that text.`);
    }
    const hasWork = failed.length + stale.length + landed.length + unstarted.length > 0;
    const cap = limitOf(totalBudget ?? board.spec.totalBudget);
    if (hasWork && cap !== undefined && (usageOfTasks(board.tasks()).costUsd ?? 0) >= cap) {
      throw refused(budgetSpent({ id: board.id, totalBudget: cap }));
    }

    const isCutShort = board.has('stopped') || board.unfinished.size > 0;
    await board.amend({ source, totalBudget }, hasWork || isCutShort ? env : undefined);
    const at = new Date().toISOString();
    for (const task of board.ledger.held) board.record({ task, held: false });
    for (const task of failed) board.record({ task, again: { at, text } });
    for (const task of [...stale, ...landed]) board.record({ task, again: { at } });
    await board.flush();
    return carried;
  });
}

/** Retries that the board has not heard of: those of a run that it had joined. */
function adoptLaterRuns(board: BoardFolder): void {
  for (const [task, { runId }] of [...board.results]) {
    const known = storedRun(board.home, runId ?? '');
    if (!known?.has('spec')) continue;
    const line = runsOfTask(board.home, known.spec).filter(({ spec }) => lineOf(spec) === lineOf(known.spec));
    for (const run of line.filter(({ id }) => id > known.id)) {
      const started = { workflowId: run.spec.workflowId, runId: run.id, joined: run.spec.board?.id !== board.id };
      board.record({ task, started, result: resultOf(run.view()) });
    }
  }
}

async function whatGoesOn(board: BoardFolder, works: Works): Promise<Carried> {
  const carried: Carried = { failed: [], stale: [], landed: [], unstarted: [], asking: [] };
  const { results, unfinished, due } = board.ledger;
  const kindOf = async ({ status, runId }: TaskResult): Promise<keyof Carried | undefined> => {
    const run = storedRun(board.home, runId ?? '');
    if (!run?.has('spec')) return succeeded(status) ? undefined : 'failed';
    const { state } = await works.retriesOf(run);
    if (state === 'question') return 'asking';
    if (!succeeded(status)) return state === 'discarded' ? undefined : state === 'landed' ? 'landed' : 'failed';
    return (state === 'failed' || state === 'stale') && !isUrl(run.spec.repo) ? 'stale' : undefined;
  };

  const stuck = new Set<string>();
  for (const { id, needs } of board.spec.tasks.filter(({ id }) => !unfinished.has(id))) {
    const result = results.get(id) ?? due.get(id)?.last;
    // What a board that is going has been told to go on with may have been started this instant.
    if (due.has(id) && !board.has('ended')) continue;
    const kind = result ? await kindOf(result) : 'unstarted';
    const isBlocked = needs.some((need) => stuck.has(need));
    if (kind === 'asking' || (kind ? isBlocked : !succeeded(result?.status ?? ''))) stuck.add(id);
    if (kind && (kind === 'asking' || !isBlocked)) carried[kind].push(id);
  }
  return carried;
}
