import type { BoardHandle } from '../../client/index.js';
import { type Board, boardExitCode, everyTask } from '../../domain/board.js';
import { animate, canAnimate } from '../animate.js';
import type { View } from '../options.js';
import { lookOf, print, printDocument } from '../output.js';
import { oneLine } from '../render/text.js';
import { clock } from '../render/words.js';
import { boardHeader, boardReport, liveBoard, standingOf } from './table.js';

/** Shows a board until it has ended, prints its report, and sets the exit code. */
export async function followBoard(handle: BoardHandle, { json, document, hint, signal }: View): Promise<void> {
  const out = json ? process.stderr : process.stdout;
  let board = await handle.status();
  out.write(`${boardHeader(board, lookOf(out)).join('\n')}\n`);

  const live = canAnimate(out);
  const watch = async () => {
    let before: Board | undefined;
    for await (board of handle.updates({ signal })) {
      if (!live) out.write(changeLines(before, board).join(''));
      before = board;
    }
  };
  await (live ? animate(out, () => liveBoard(board, hint, lookOf(out), out.rows), watch()) : watch());

  process.exitCode = boardExitCode(board);
  await (json ? printDocument(board, { document }) : print([...(live ? [] : ['']), ...boardReport(board, lookOf())]));
}

/** For a log: a line for each task that has moved on. */
function changeLines(before: Board | undefined, board: Board): string[] {
  const time = clock(new Date().toISOString());
  const earlierTasks = before ? everyTask(before) : [];
  return everyTask(board).flatMap((task, index) => {
    const earlier = earlierTasks[index];
    const state = standingOf(task);
    return state === (earlier ? standingOf(earlier) : 'pending') ? [] : `${time}  ${oneLine(task.id)}: ${state}\n`;
  });
}
