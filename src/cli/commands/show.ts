import { Command } from 'commander';
import { withRunOrBoard } from '../board/target.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const show = withOptions(new Command('show'), 'json')
  .description('show one run with its evidence, or a board')
  .addArgument(runArgument())
  .action((id: string, { json }: JsonFlag) =>
    withRunOrBoard(id, {
      board: async (handle) => (await import('../board/print.js')).printBoard(await handle.status(), { json }),
      async run(handle) {
        const run = await handle.status();
        if (json) return printJson(run);
        const { header, report } = await import('../render/report.js');
        await print([...header(run, lookOf()), ...report(run, lookOf())]);
      },
    }),
  );
