import type { BoardHandle, RunHandle } from '../../client/index.js';
import { codeOf } from '../../domain/errors.js';
import { withGaffer } from '../connection.js';

interface Uses<T> {
  run: (handle: RunHandle) => Promise<T>;
  board: (handle: BoardHandle) => Promise<T>;
}

/** Lends a command the board or the run that `name` stands for. A task's id may look like a board's. */
export const withRunOrBoard = <T>(name: string, use: Uses<T>): Promise<T> =>
  withGaffer(async (gaffer) => {
    if (!name.startsWith('board-')) return use.run(await gaffer.get(name));
    const board = await gaffer.getBoard(name).catch((error) => error as Error);
    if (!(board instanceof Error)) return use.board(board);
    return use.run(
      await gaffer.get(name).catch((error) => Promise.reject(codeOf(error) === 'not_found' ? board : error)),
    );
  });
