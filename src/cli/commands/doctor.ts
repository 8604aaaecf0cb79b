import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, type RepoFlags, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const doctor = withOptions(new Command('doctor'), 'repo', 'config', 'json')
  .description('look for what would keep a run from working')
  .action(async ({ repo, config, json }: RepoFlags & JsonFlag) => {
    const checkup = await withGaffer((gaffer) => gaffer.doctor({ repo, config }));
    if (!checkup.ok) process.exitCode = 1;
    if (json) return printJson(checkup);
    const { checkupLines } = await import('../render/upkeep.js');
    await print(checkupLines(checkup, lookOf()));
  });
