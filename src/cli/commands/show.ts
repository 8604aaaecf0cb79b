import { Command } from 'commander';
import { withRun } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const show = withOptions(new Command('show'), 'json')
  .description('show one run with its evidence')
  .addArgument(runArgument())
  .action(async (id: string, { json }: JsonFlag) => {
    const run = await withRun(id, (handle) => handle.status());
    if (json) return printJson(run);
    const { header, report } = await import('../render/report.js');
    await print([...header(run, lookOf()), ...report(run, lookOf())]);
  });
