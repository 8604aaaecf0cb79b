import { Command } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import type { WorkFlags } from '../options.js';
import { overridesOf, positiveInteger, withOptions } from '../options.js';
import { startWork } from '../start.js';
import { taskFile } from '../task-text.js';

type Flags = WorkFlags & { file?: string; pr?: number; comment?: boolean };

export const review = new Command('review')
  .description('check and judge commits that exist already')
  .argument('[ref]', 'the last commit to judge (default: HEAD)')
  .option('--base <ref>', 'what the commits are compared with')
  .option('--pr <number>', 'judge a pull request, against its own base', positiveInteger)
  .option('--comment', 'post the result on that pull request, as one review')
  .option('-f, --file <file>', 'a task file that says what they were meant to do')
  .action((ref: string | undefined, flags: Flags) => {
    const { repo, base, config, file, pr, comment } = flags;
    if (base === undefined && !pr) throw invalidInput('Say what to review: the commits since --base REF, or --pr N.');
    const task = file === undefined ? undefined : { file: taskFile(file) };
    return startWork(flags, (gaffer) =>
      gaffer.review({ ref, pr, comment, task, repo, base, config, ...overridesOf(flags) }),
    );
  });

withOptions(review, 'repo', 'config', 'check', 'timeout', 'sandbox', 'noSandbox', 'detach', 'json');
