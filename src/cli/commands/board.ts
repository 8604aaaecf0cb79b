import { Command, Option } from 'commander';
import type { BoardOptions } from '../../client/index.js';
import { invalidInput } from '../../domain/errors.js';
import type { WorkFlags } from '../options.js';
import { OVERRIDES, overridesOf, positiveInteger, withOptions } from '../options.js';
import { startWork } from '../start.js';

type Flags = WorkFlags & { label?: string; tag?: string; jobs?: number; dryRun?: boolean; list?: boolean };

export const board = new Command('board')
  .description('run many tasks, each as its needs succeed')
  .argument('[path]', `a folder of task files, a YAML file with a "tasks:" list, or another tool's plan`)
  .option('--label <name>', 'take the open GitHub issues with this label')
  .option('--tag <name>', "which of Task Master's lists to read (default: master)")
  .option('-j, --jobs <n>', 'how many coders work at once (default: 4)', positiveInteger)
  .addOption(new Option('--dry-run', 'print the order and what is done already').conflicts('detach'))
  .addOption(new Option('--list', 'list the boards so far, newest first').conflicts(['label', 'dryRun', 'detach']))
  .action(async (path: string | undefined, flags: Flags) => {
    if (flags.list) return (await import('../board/print.js')).printBoards(flags);
    const { repo, base, config, preflight, jobs } = flags;
    const options = { tasks: tasksOf(path, flags), jobs, repo, base, config, preflight, ...overridesOf(flags) };
    if (flags.dryRun) return (await import('../board/dry-run.js')).dryRunBoard(options, flags);
    await startWork(flags, (gaffer) => gaffer.board(options));
  });

withOptions(board, 'base', 'preflight', 'repo', 'config', ...OVERRIDES, 'detach', 'json');

function tasksOf(path: string | undefined, { label, tag }: Flags): BoardOptions['tasks'] {
  if (path !== undefined && label === undefined) return { path, tag };
  if (label !== undefined && path === undefined) return { label };
  throw invalidInput('Give the tasks in exactly one way: as a folder or a file, or --label NAME.');
}
