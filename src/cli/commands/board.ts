import { Command, Option } from 'commander';
import type { BoardOptions } from '../../client/index.js';
import type { Budget } from '../../domain/budget.js';
import { invalidInput } from '../../domain/errors.js';
import type { WorkFlags } from '../options.js';
import { OVERRIDES, overridesOf, positiveInteger, withOptions } from '../options.js';
import { startWork } from '../start.js';

export type BoardFlags = WorkFlags & { jobs?: number; totalBudget?: Budget; onePr?: boolean; writeBack?: boolean };
type Flags = BoardFlags & { label?: string; tag?: string; dryRun?: boolean; list?: boolean };

export const board = new Command('board')
  .description('run many tasks, each as its needs succeed')
  .argument('[path]', `a folder of task files, a YAML file with a "tasks:" list, or another tool's plan`)
  .option('--label <name>', 'take the open issues with this label')
  .option('--tag <name>', "which of Task Master's lists to read (default: master)")
  .addOption(new Option('--dry-run', 'print the order and what is done already').conflicts('detach'))
  .addOption(new Option('--list', 'list the boards so far, newest first').conflicts(['label', 'dryRun', 'detach']))
  .action(async (path: string | undefined, flags: Flags) => {
    if (flags.list) return (await import('../board/print.js')).printBoards(flags);
    const options = { ...boardOptionsOf(flags), tasks: tasksOf(path, flags) };
    if (flags.dryRun) return (await import('../board/dry-run.js')).dryRunBoard(options, flags);
    await startWork(flags, (gaffer) => gaffer.board(options));
  });

withBoardFlags(board);

/** The flags of every command that starts a board. */
export function withBoardFlags(command: Command): void {
  command
    .option('-j, --jobs <n>', 'how many coders work at once (default: 4)', positiveInteger)
    .option('--one-pr', 'merge the tasks on one branch, and open one pull request for the whole')
    .option('--write-back', 'mark each task finished in its file, once its work has landed');
  withOptions(command, 'base', 'preflight', 'repo', 'config', ...OVERRIDES, 'totalBudget', 'detach', 'json');
}

export function boardOptionsOf(flags: BoardFlags): Omit<BoardOptions, 'tasks'> {
  const { repo, base, config, preflight, jobs, totalBudget, onePr, writeBack } = flags;
  return { jobs, totalBudget, onePr, writeBack, repo, base, config, preflight, ...overridesOf(flags) };
}

function tasksOf(path: string | undefined, { label, tag }: Flags): BoardOptions['tasks'] {
  if (path !== undefined && label === undefined) return { path, tag };
  if (label !== undefined && path === undefined) return { label };
  throw invalidInput('Give the tasks in exactly one way: as a folder or a file, or --label NAME.');
}
