import { Command } from 'commander';
import { withRun } from '../connection.js';
import { runArgument } from '../options.js';
import { lookOf, note, print, write } from '../output.js';
import { patchLines } from '../render/patch.js';

export const diff = new Command('diff')
  .description("print a run's change as a patch")
  .addArgument(runArgument())
  .action(async (id: string) => {
    const patch = await withRun(id, (handle) => handle.diff());
    if (patch.length === 0) return note('This run has committed no change.');
    // A pipe gets the patch untouched, so that it applies.
    await (process.stdout.isTTY ? print(patchLines(patch.toString(), lookOf())) : write(patch));
  });
