import type { CarryOn } from '../board/carry-on.js';
import type { Board, BoardTask, PlannedTask } from '../domain/board.js';
import type { Budget } from '../domain/budget.js';
import { GafferError, messageOf } from '../domain/errors.js';
import type { TaskInput } from '../domain/task.js';
import { type BoardFolder, findBoard, storedBoards } from '../store/board-folder.js';
import { inTime } from '../temporal/timeouts.js';
import type { Abortable, FollowOptions, RepoOptions, RunHandle } from './api.js';
import type { ClientContext } from './context.js';

export type { Board, BoardTask, PlannedTask };

export interface BoardOptions extends RepoOptions {
  /** The tasks themselves, a folder or a file that holds them, in any format that Gaffer reads, or a label of open issues. */
  tasks: TaskInput[] | { path: string; tag?: string } | { label: string };
  /** How many coders work at once. Default: 4. */
  jobs?: number;
  /** False to start a coder even for a task whose `done_when` holds. */
  preflight?: boolean;
  /** The most that all its runs and their retries may cost together, in dollars, or "none". Default: 250. */
  totalBudget?: Budget;
  /** Merges the tasks on one branch, checks and reviews the whole, and opens one pull request for it. */
  onePr?: boolean;
  /** Marks each task finished in its file, once its work has landed. */
  writeBack?: boolean;
}

export type BoardRetryOptions = CarryOn & Abortable;

export interface BoardHandle {
  readonly id: string;
  /** True when `board` found the same board under way, and joined that. */
  readonly joined: boolean;
  status(): Promise<Board>;
  /** The board at once, then a few times a second at most, and last as it ended. Revives the local service. */
  updates(options?: Abortable): AsyncIterable<Board>;
  /** Waits until no task is left that can run. */
  result(options?: Abortable): Promise<Board>;
  /** Starts no further task, stops the board's runs and waits for that. */
  stop(options?: { force?: boolean } & Abortable): Promise<Board>;
  /** Goes on with the tasks that failed, brings stale ones up to date, and starts those that have not run. */
  retry(options?: BoardRetryOptions): Promise<BoardHandle>;
  /** Gives up all its work that has not landed, which then leaves the inbox. Throws `refused` until it has ended. */
  discard(options?: {
    /** Only the tasks that it never started. */
    unstarted?: boolean;
  }): Promise<Board>;
  /** Its runs on this host, retried ones included. By default it goes on to those that start later. */
  runs(options?: FollowOptions): AsyncIterable<RunHandle>;
  /** The board's page in the Temporal UI, where that is known. */
  url(): Promise<string | null>;
}

/** Of a live board in another home, the error says where it is. */
export async function boardNamed(context: ClientContext, name: string): Promise<BoardFolder> {
  try {
    return findBoard(context.home, name);
  } catch (error) {
    const board = (await context.server()).connection && (await liveElsewhere(context, name).catch(() => undefined));
    if (!board) throw error;
    const away = board.isAway
      ? ', which is away. Its running tasks finish, and no other starts until that is back'
      : '';
    const message = `${name} is on the host ${board.host}${away}. Its runs are in "gaffer list", and can be stopped from here.`;
    throw new GafferError('elsewhere', message);
  }
}

async function liveElsewhere(context: ClientContext, id: string) {
  const [client, { liveWorkflows }] = await Promise.all([context.client(), import('../temporal/failover.js')]);
  return (await inTime(client, () => liveWorkflows(client, id)))[0];
}

export async function listBoards(context: ClientContext): Promise<Board[]> {
  const boards = storedBoards(context.home).filter((board) => board.has('spec'));
  const views = boards.reverse().flatMap((board) => {
    try {
      return [board.view()];
    } catch (error) {
      context.notice(`Board ${board.id} cannot be read: ${messageOf(error)}`);
      return [];
    }
  });
  return context.withWorks((works) => Promise.all(views.map((board) => works.showBoard(board))));
}
