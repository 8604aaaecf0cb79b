import { Command } from 'commander';
import { withRunOrBoard } from '../board/target.js';
import { INTERRUPTED, withInterrupts } from '../interrupts.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { note } from '../output.js';
import { commandLine } from '../render/text.js';

export const attach = withOptions(new Command('attach'), 'json')
  .description('follow a run or a board, and exit with its code')
  .addArgument(runArgument())
  .action((id: string, { json }: JsonFlag) => {
    const view = { json, hint: 'Ctrl-C stops watching' };
    let watched = 'run';
    const leave = () => {
      note(`Stopped watching. The ${watched} goes on; to end it: ${commandLine('gaffer', 'stop', id)}`);
      process.exit(INTERRUPTED);
    };
    return withInterrupts([leave], () =>
      withRunOrBoard(id, {
        run: async (handle) => (await import('../follow.js')).follow(handle, handle.result(), view),
        async board(handle) {
          watched = 'board';
          await (await import('../board/follow.js')).followBoard(handle, view);
        },
      }),
    );
  });
