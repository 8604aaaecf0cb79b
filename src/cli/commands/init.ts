import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, type RepoFlags, withOptions } from '../options.js';
import { print, printJson } from '../output.js';
import { safe } from '../render/text.js';

export const init = withOptions(new Command('init'), 'repo', 'json')
  .description('write a gaffer.toml from what is found')
  .action(async ({ repo, json }: RepoFlags & JsonFlag) => {
    const { file, text } = await withGaffer((gaffer) => gaffer.init({ repo }));
    if (json) return printJson({ file, text });
    await print([`Wrote ${file}:`, '', text.trimEnd(), '', 'Next: gaffer run "describe a task"'].map(safe));
  });
