import { Command } from 'commander';
import { withRunOrBoard } from '../board/target.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const stop = new Command('stop')
  .description('end a run or a board, keeping its work, and wait for that')
  .addArgument(runArgument())
  .option('--force', 'end it from here, without the worker or Temporal')
  .action((id: string, { force, json }: JsonFlag & { force?: boolean }) =>
    withRunOrBoard(id, {
      board: async (handle) => (await import('../board/print.js')).printBoard(await handle.stop({ force }), { json }),
      async run(handle) {
        const run = await handle.stop({ force });
        if (json) return printJson(run);
        const { report } = await import('../render/report.js');
        await print(report(run, lookOf()));
      },
    }),
  );

withOptions(stop, 'json');
