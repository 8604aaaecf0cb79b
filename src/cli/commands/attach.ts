import { Command } from 'commander';
import { runOrBoard, withGaffer } from '../connection.js';
import { INTERRUPTED, withInterrupts } from '../interrupts.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { note } from '../output.js';
import { commandLine } from '../render/text.js';
import { followWork, nounOf } from '../start.js';

export const attach = withOptions(new Command('attach'), 'json')
  .description('follow a run or a board, and exit with its code')
  .addArgument(runArgument())
  .action((id: string, { json }: JsonFlag) => {
    let watched = 'run';
    const leave = () => {
      note(`Stopped watching. The ${watched} continues; to end it: ${commandLine('gaffer', 'stop', id)}`);
      process.exit(INTERRUPTED);
    };
    return withInterrupts([leave], () =>
      withGaffer(async (gaffer) => {
        const handle = await runOrBoard(gaffer, id);
        watched = nounOf(handle);
        await followWork(handle, { json, hint: 'Ctrl-C stops watching' });
      }),
    );
  });
