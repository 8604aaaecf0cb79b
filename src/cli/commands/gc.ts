import { Command } from 'commander';
import { GC_AGE } from '../../domain/upkeep.js';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const gc = new Command('gc')
  .description('remove old runs whose work has landed or was discarded')
  .option('--older-than <duration>', 'how long ago a run must have ended', GC_AGE)
  .option('--dry-run', 'only say what would be removed')
  .action(async ({ olderThan, dryRun, json }: JsonFlag & { olderThan: string; dryRun?: boolean }) => {
    const collection = await withGaffer((gaffer) => gaffer.gc({ olderThan, dryRun }));
    if (json) return printJson(collection);
    const { collectionLines } = await import('../render/upkeep.js');
    await print(collectionLines(collection, olderThan, lookOf()));
  });

withOptions(gc, 'json');
