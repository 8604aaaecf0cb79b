import type { Board } from '../../domain/board.js';
import type { JsonFlag } from '../options.js';
import { lookOf, print, printJson } from '../output.js';
import { boardHeader, boardReport } from './table.js';

export const printBoard = (board: Board, { json }: JsonFlag): Promise<void> =>
  json ? printJson(board) : print([...boardHeader(board, lookOf()), ...boardReport(board, lookOf())]);
