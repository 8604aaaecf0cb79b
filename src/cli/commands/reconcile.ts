import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const reconcile = withOptions(new Command('reconcile'), 'json')
  .description('repair what a crash or a termination left')
  .action(async ({ json }: JsonFlag) => {
    const report = await withGaffer((gaffer) => gaffer.reconcile());
    if (report.unproven.length > 0) process.exitCode = 1;
    if (json) return printJson(report);
    const { reconciliationLines } = await import('../render/upkeep.js');
    await print(reconciliationLines(report, lookOf()));
  });
