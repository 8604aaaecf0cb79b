import type { BoardTicket } from '../domain/board-interface.js';
import type { Env } from '../git/git.js';
import { withLock } from '../process/lock.js';
import { redactor } from '../run/environment/redact.js';
import { activeBoards, BOARD_FORMAT, BoardFolder, type BoardSpec } from '../store/board-folder.js';
import { digest, type Home } from '../store/home.js';
import { newId } from '../store/runs.js';

export type BoardDraft = Omit<BoardSpec, 'format' | 'id' | 'workflowId' | 'startedAt'>;

/** Runs past their coder queue for the checks and the target, and spend their deadlines there. This many may. */
const BACKLOG = 16;

/** Watching a pull request holds nobody up. Temporal allows a workflow 2,000 children. */
const BACKLOG_OF_PULL_REQUESTS = 500;

/** Freezes a board in a new folder, unless the same board is under way already. */
export async function createBoard(
  home: Home,
  draft: BoardDraft,
  env: Env,
): Promise<{ board: BoardFolder; joined: boolean }> {
  await home.create();
  // Or two commands that start the same board at once would each find none.
  return withLock(home.path('locks', 'boards'), () => joinOrCreate(home, draft, env));
}

async function joinOrCreate(home: Home, draft: BoardDraft, env: Env) {
  const redact = redactor(env);
  const tasks = draft.tasks.map((task) => ({ ...task, title: redact(task.title) }));
  const key = keyOf({ ...draft, tasks });
  const same = activeBoards(home).find((board) => !board.has('stopped') && isBoardOf(key, board));
  if (same) return { board: same, joined: true };

  const id = `board-${newId()}`;
  const board = new BoardFolder(home, id);
  // The spec comes last: with it the board exists, and whoever finds it may start its workflow.
  await board.keepFirst('env', env);
  const startedAt = new Date().toISOString();
  await board.keepFirst('spec', { format: BOARD_FORMAT, id, workflowId: `gaffer-${id}`, ...draft, tasks, startedAt });
  return { board, joined: false };
}

const keyOf = ({ server, source: { commonDir, base, config }, tasks }: BoardDraft): string =>
  digest(server, commonDir, base.ref, config.deliver, tasks);

function isBoardOf(key: string, board: BoardFolder): boolean {
  const spec = board.read('spec');
  return spec?.format === BOARD_FORMAT && keyOf(spec) === key;
}

export async function boardTicket({ home, spec: { id, jobs, source } }: BoardFolder): Promise<BoardTicket> {
  const backlog = source.config.deliver === 'pr' ? BACKLOG_OF_PULL_REQUESTS : Math.max(BACKLOG, jobs);
  return { id, queue: await home.queue(), jobs, mostRuns: jobs + backlog };
}
