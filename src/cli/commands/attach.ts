import { Command } from 'commander';
import { withRun } from '../connection.js';
import { INTERRUPTED, withInterrupts } from '../interrupts.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { note } from '../output.js';
import { commandLine } from '../render/text.js';

export const attach = withOptions(new Command('attach'), 'json')
  .description("follow a run, and exit with its outcome's code")
  .addArgument(runArgument())
  .action((id: string, { json }: JsonFlag) => {
    const leave = () => {
      note(`Stopped watching. The run goes on; to end it: ${commandLine('gaffer', 'stop', id)}`);
      process.exit(INTERRUPTED);
    };
    return withInterrupts([leave], () =>
      withRun(id, async (handle) => {
        const { follow } = await import('../follow.js');
        await follow(handle, handle.result(), { json, hint: 'Ctrl-C stops watching' });
      }),
    );
  });
