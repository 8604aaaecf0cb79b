import type { Board, BoardTask, PlannedTask } from '../domain/board.js';
import { GafferError, messageOf } from '../domain/errors.js';
import type { TaskInput } from '../domain/task.js';
import { some } from '../domain/text.js';
import { storedBoards } from '../store/board-folder.js';
import type { Abortable, RepoOptions } from './api.js';
import { LocalBoard } from './board-handle.js';
import type { ClientContext } from './context.js';

export type { Board, BoardTask, PlannedTask };

export interface BoardOptions extends RepoOptions {
  /** The tasks themselves, a folder or a file that holds them, in any format that Gaffer reads, or a label of open GitHub issues. */
  tasks: TaskInput[] | { path: string; tag?: string } | { label: string };
  /** How many coders work at once. Default: 4. */
  jobs?: number;
  /** False to start a coder even for a task whose `done_when` holds. */
  preflight?: boolean;
}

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
  /** The board's page in the Temporal UI, where that is known. */
  url(): Promise<string | null>;
}

export interface BoardCalls {
  /** Starts a run for each task, as its needs succeed. */
  board(options: BoardOptions): Promise<BoardHandle>;
  /** The tasks in order, and which are done already. Starts no agent, but may run the checks on the base. */
  planBoard(options: BoardOptions): Promise<PlannedTask[]>;
  /** By id, or a unique prefix of one. Throws `not_found`. */
  getBoard(id: string): Promise<BoardHandle>;
  /** The boards in this home, newest first. One that cannot be read is left out, with a notice. */
  listBoards(): Promise<Board[]>;
}

const starting = () => import('./board-starting.js');

export const boardCalls = (context: ClientContext): BoardCalls => ({
  board: async (options) => LocalBoard.begin(context, await (await starting()).startBoard(context, options)),
  planBoard: async (options) => (await starting()).dryRunBoard(context, options),

  async getBoard(name) {
    const found = storedBoards(context.home).filter((board) => board.id.startsWith(name) && board.has('spec'));
    const [board] = found;
    if (!board) throw new GafferError('not_found', `There is no board "${name}". See "gaffer board --list".`);
    if (found.length === 1) return new LocalBoard(context, board);
    throw new GafferError('not_found', `"${name}" could be ${some(found.map(({ id }) => id))}. Type more of the id.`);
  },

  async listBoards() {
    const boards = storedBoards(context.home).filter((board) => board.has('spec'));
    return boards.reverse().flatMap((board) => {
      try {
        return [board.view()];
      } catch (error) {
        context.notice(`Board ${board.id} cannot be read: ${messageOf(error)}`);
        return [];
      }
    });
  },
});
