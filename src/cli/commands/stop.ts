import { Command } from 'commander';
import { withRun } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const stop = new Command('stop')
  .description('end a run, keeping its work, and wait for that')
  .addArgument(runArgument())
  .option('--force', 'end it from here, without the worker or Temporal')
  .action(async (id: string, { force, json }: JsonFlag & { force?: boolean }) => {
    const run = await withRun(id, (handle) => handle.stop({ force }));
    if (json) return printJson(run);
    const { report } = await import('../render/report.js');
    await print(report(run, lookOf()));
  });

withOptions(stop, 'json');
