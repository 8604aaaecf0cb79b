import type { BoardTicket } from '../domain/board-interface.js';
import { type Budget, limitOf, TOTAL_BUDGET } from '../domain/budget.js';
import { refused } from '../domain/errors.js';
import type { Task } from '../domain/task.js';
import type { Env } from '../git/git.js';
import { withLock } from '../process/lock.js';
import { assertHidden } from '../run/admission/hidden-tests.js';
import { assertChecked } from '../run/admission/safeguards.js';
import { withShownTitle } from '../run/environment/redact.js';
import { activeBoards, BOARD_FORMAT, BoardFolder, type BoardSpec } from '../store/board-folder.js';
import { digest, type Home } from '../store/home.js';
import { newId } from '../store/runs.js';

export type BoardDraft = Omit<BoardSpec, 'format' | 'id' | 'workflowId' | 'startedAt' | 'totalBudget'> &
  Partial<Pick<BoardSpec, 'workflowId'>> & { totalBudget?: Budget };

/** Runs past their coder queue for the checks and the target, and spend their deadlines there. This many may. */
const BACKLOG = 16;

/** Watching a pull request holds nobody up. Temporal allows a workflow 2,000 children. */
const BACKLOG_OF_PULL_REQUESTS = 500;

/** Freezes a checked board in a new folder. If it is under way already, that is joined, and given the tasks that are new. */
export async function createBoard(
  home: Home,
  draft: BoardDraft,
  env: Env,
): Promise<{ board: BoardFolder; joined: boolean; added?: Task[] }> {
  await home.create();
  // Or two commands that start the same board at once would each find none.
  return withLock(home.path('locks', 'boards'), () => joinOrCreate(home, draft, env));
}

export async function assertBoardChecked({ source, tasks }: Pick<BoardDraft, 'source' | 'tasks'>, env: Env) {
  for (const task of tasks.filter(({ finished }) => !finished)) {
    assertChecked(source.config, task);
    await assertHidden(source, task, env);
  }
}

async function joinOrCreate(home: Home, draft: BoardDraft, env: Env) {
  const tasks = draft.tasks.map((task) => withShownTitle(task, { env, spec: draft.source }));
  for (const board of activeBoards(home).filter((board) => isBoardOf({ ...draft, tasks }, board))) {
    const added = await board.locked(() => addTo(board, { ...draft, tasks }));
    if (added) return { board, joined: true, added };
  }

  const id = `board-${newId()}`;
  const board = new BoardFolder(home, id);
  // The spec comes last: with it the board exists, and whoever finds it may start its workflow.
  await board.keepFirst('env', env);
  const startedAt = new Date().toISOString();
  const workflowId = `gaffer-${id}`;
  const totalBudget = limitOf(draft.totalBudget ?? TOTAL_BUDGET);
  await board.keepFirst('spec', { format: BOARD_FORMAT, id, workflowId, ...draft, tasks, totalBudget, startedAt });
  return { board, joined: false };
}

/** Answers with the tasks that were new, or with nothing if the board is over. */
async function addTo(board: BoardFolder, { tasks, totalBudget, source }: BoardDraft): Promise<Task[] | undefined> {
  if (board.has('stopped') || board.has('ended')) return undefined;
  if (digest(source.overrides.checks ?? []) !== digest(board.spec.source.overrides.checks ?? [])) {
    throw refused(`These tasks are running already, as ${board.id}, with other checks. Wait for that, or stop it.`);
  }
  const known = new Set(board.spec.tasks.map(({ id }) => id));
  const added = tasks.filter(({ id }) => !known.has(id));
  if (added.length > 0 && board.spec.whole) {
    throw refused(`${board.id} takes no new task on its way to one pull request. Run this again once it has ended.`);
  }
  if (added.length > 0 || limitOf(totalBudget ?? board.spec.totalBudget) !== board.spec.totalBudget) {
    await board.amend({ added, totalBudget });
  }
  return added;
}

const keyOf = ({ server, source: { commonDir, base, config } }: BoardDraft): string =>
  digest(server, commonDir, base.ref, config.deliver);

function isBoardOf(draft: BoardDraft, board: BoardFolder): boolean {
  if (board.read('spec')?.format !== BOARD_FORMAT || keyOf(board.spec) !== keyOf(draft)) return false;
  const { origin, tasks } = board.spec;
  return (origin !== undefined && origin === draft.origin) || digest(tasks) === digest(draft.tasks);
}

export async function boardTicket({ home, spec: { id, jobs, source } }: BoardFolder): Promise<BoardTicket> {
  const backlog = source.config.deliver === 'pr' ? BACKLOG_OF_PULL_REQUESTS : Math.max(BACKLOG, jobs);
  return { id, queue: await home.queue(), jobs, mostRuns: jobs + backlog };
}
