import { Command } from 'commander';
import type { WorkFlags } from '../options.js';
import { overridesOf, withOptions } from '../options.js';
import { startWork } from '../start.js';
import { taskFile } from '../task-text.js';

type Flags = WorkFlags & { base: string; file?: string };

export const review = new Command('review')
  .description('check and judge commits that exist already')
  .argument('[ref]', 'the last commit to judge (default: HEAD)')
  .requiredOption('--base <ref>', 'what the commits are compared with')
  .option('-f, --file <file>', 'a task file that says what they were meant to do')
  .action((ref: string | undefined, flags: Flags) => {
    const { repo, base, config, file } = flags;
    const task = file === undefined ? undefined : { file: taskFile(file) };
    return startWork(flags, (gaffer) => gaffer.review({ ref, task, repo, base, config, ...overridesOf(flags) }));
  });

withOptions(review, 'repo', 'config', 'check', 'timeout', 'sandbox', 'detach', 'json');
