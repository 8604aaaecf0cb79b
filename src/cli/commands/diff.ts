import { Command } from 'commander';
import type { BoardHandle, Gaffer } from '../../client/index.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { runArgument } from '../options.js';
import { lookOf, note, print, write } from '../output.js';
import { patchLines } from '../render/patch.js';
import { oneLine } from '../render/text.js';

export const diff = new Command('diff')
  .description("print a run's change as a patch, or those of a board's tasks")
  .addArgument(runArgument())
  .option('--stat', 'only the files, and how much each changed')
  .action((id: string, options: { stat?: boolean }) =>
    withGaffer(async (gaffer) => {
      const work = await runOrBoard(gaffer, id);
      const patch = await ('updates' in work ? patchesOf(gaffer, work, options) : work.diff(options));
      if (patch.length === 0) return note(`This ${'updates' in work ? 'board' : 'run'} has made no change.`);
      // A pipe gets the patch untouched, so that it applies.
      await (process.stdout.isTTY ? print(patchLines(patch.toString(), lookOf())) : write(patch));
    }),
  );

/** The change of each task's latest run, needs first. `git apply` passes over the headings. */
async function patchesOf(gaffer: Gaffer, board: BoardHandle, options: { stat?: boolean }): Promise<Buffer> {
  const parts: Buffer[] = [];
  for (const { id, title, status, runId } of (await board.status()).tasks) {
    const patch = runId && (await (await gaffer.get(runId)).diff(options));
    if (patch?.length) parts.push(Buffer.from(`# ${oneLine(`${id} (${status}): ${title}`)}\n`), patch as Buffer);
  }
  return Buffer.concat(parts);
}
