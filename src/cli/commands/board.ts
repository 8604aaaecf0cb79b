import { Command, Option } from 'commander';
import type { BoardOptions } from '../../client/index.js';
import { GafferError } from '../../domain/errors.js';
import {
  OVERRIDES,
  type OverrideFlags,
  overridesOf,
  positiveInteger,
  type RepoFlags,
  type StartFlags,
  withOptions,
} from '../options.js';

interface Flags extends RepoFlags, OverrideFlags, StartFlags {
  label?: string;
  jobs?: number;
  dryRun?: boolean;
  list?: boolean;
  base?: string;
  preflight: boolean;
}

export const board = new Command('board')
  .description('run many tasks, each as its needs succeed')
  .argument('[path]', 'a folder of task files, or a YAML file with a "tasks:" list')
  .option('--label <name>', 'take the open GitHub issues with this label')
  .option('-j, --jobs <n>', 'how many coders work at once (default: 4)', positiveInteger)
  .addOption(new Option('--dry-run', 'print the order and what is done already').conflicts('detach'))
  .addOption(new Option('--list', 'list the boards so far, newest first').conflicts(['label', 'dryRun', 'detach']))
  .option('--base <ref>', 'the commit to start from (default: HEAD)')
  .option('--no-preflight', 'start a coder even if a task looks done')
  .action(async (path: string | undefined, flags: Flags) => {
    if (flags.list) return (await import('../board/print.js')).printBoards(flags);
    const { repo, base, config, preflight, jobs } = flags;
    const options = { tasks: tasksOf(path, flags), jobs, repo, base, config, preflight, ...overridesOf(flags) };
    const { detachBoard, rehearseBoard, stayWithBoard } = await import('../board/start.js');
    await (flags.dryRun ? rehearseBoard : flags.detach ? detachBoard : stayWithBoard)(options, flags);
  });

withOptions(board, 'repo', 'config', ...OVERRIDES, 'detach', 'json');

function tasksOf(path: string | undefined, { label }: Flags): BoardOptions['tasks'] {
  if (path !== undefined && label === undefined) return { path };
  if (label !== undefined && path === undefined) return { label };
  throw new GafferError('invalid_input', 'Give the tasks in exactly one way: as a folder or a file, or --label NAME.');
}
