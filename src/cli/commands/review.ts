import { Command } from 'commander';
import { type OverrideFlags, overridesOf, type RepoFlags, type StartFlags, withOptions } from '../options.js';
import { startRun } from '../start.js';

interface Flags extends RepoFlags, OverrideFlags, StartFlags {
  base: string;
  file?: string;
}

export const review = new Command('review')
  .description('check and judge commits that exist already')
  .argument('[ref]', 'the last commit to judge (default: HEAD)')
  .requiredOption('--base <ref>', 'what the commits are compared with')
  .option('-f, --file <file>', 'a task file that says what they were meant to do')
  .action((ref: string | undefined, flags: Flags) => {
    const { repo, base, config, file } = flags;
    const task = file === undefined ? undefined : { file };
    return startRun(flags, (gaffer) => gaffer.review({ ref, task, repo, base, config, ...overridesOf(flags) }));
  });

withOptions(review, 'repo', 'config', 'check', 'timeout', 'detach', 'json');
