import { Command } from 'commander';
import type { StartOptions } from '../../client/api.js';
import { invalidInput } from '../../domain/errors.js';
import type { WorkFlags } from '../options.js';
import { OVERRIDES, overridesOf, positiveInteger, withOptions } from '../options.js';
import { startWork } from '../start.js';
import { assertNotPath, taskFile } from '../task-text.js';

type Flags = WorkFlags & { file?: string; issue?: number; id?: string; tag?: string };

export const run = new Command('run')
  .description('take one task to its outcome')
  .argument('[text]', 'the task, in quotes')
  .option('-f, --file <file>', "read the task from a Markdown or YAML file, or another tool's plan; - for stdin")
  .option('--tag <name>', "which of Task Master's lists to read (default: master)")
  .option('--issue <n>', 'take the task from an issue', positiveInteger)
  .option('--id <task-id>', "the task's id (default: from the file's name, or the text)")
  .action(async (text: string | undefined, flags: Flags) => {
    const task = taskOf(text, flags);
    const { repo, base, config, preflight } = flags;
    await startWork(flags, (gaffer) => gaffer.start({ task, repo, base, config, preflight, ...overridesOf(flags) }));
  });

withOptions(run, 'base', 'preflight', 'repo', 'config', ...OVERRIDES, 'detach', 'json');

function taskOf(prompt: string | undefined, { file, issue, id, tag }: Flags): StartOptions['task'] {
  const tasks: StartOptions['task'][] = [];
  if (prompt !== undefined) tasks.push({ prompt, id });
  if (file !== undefined) tasks.push({ file: taskFile(file), id, tag });
  if (issue !== undefined) tasks.push({ issue, id });
  if (prompt !== undefined) assertNotPath(prompt);
  if (tasks[0] && tasks.length === 1) return tasks[0];
  throw invalidInput('Give the task in exactly one way: as text in quotes, -f FILE or --issue N.');
}
