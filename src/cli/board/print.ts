import type { Board } from '../../domain/board.js';
import { withGaffer } from '../connection.js';
import type { JsonFlag } from '../options.js';
import { lookOf, note, print, printJson } from '../output.js';
import { boardHeader, boardReport, boardTable } from './table.js';

export const printBoard = (board: Board): Promise<void> =>
  print([...boardHeader(board, lookOf()), ...boardReport(board, lookOf())]);

export async function printBoards({ json }: JsonFlag): Promise<void> {
  const boards = await withGaffer((gaffer) => gaffer.listBoards());
  if (json) return printJson(boards);
  return boards.length > 0 ? print(boardTable(boards, lookOf())) : note('No boards yet. Try: gaffer board tasks/');
}
