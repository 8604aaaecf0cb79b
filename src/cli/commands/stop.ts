import { Command } from 'commander';
import { runOrBoard, withGaffer } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';
import { oneLine } from '../render/text.js';

export const stop = new Command('stop')
  .description('end a run or a board, keeping its work, and wait for that')
  .addArgument(runArgument())
  .option('--force', 'end it from here, without the worker or Temporal')
  .action((id: string, { force, json }: JsonFlag & { force?: boolean }) =>
    withGaffer(async (gaffer) => {
      const stopped = await (await runOrBoard(gaffer, id)).stop({ force });
      if (json) return printJson(stopped);
      if ('tasks' in stopped) return (await import('../board/print.js')).printBoard(stopped);
      const { report } = await import('../render/report.js');
      const which = oneLine(`Run ${stopped.id}, of task ${stopped.task.id} in ${stopped.repo}:`);
      await print([which, ...report(stopped, lookOf())]);
    }),
  );

withOptions(stop, 'json');
