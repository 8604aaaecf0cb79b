import { Command } from 'commander';
import { withRun } from '../connection.js';
import { runArgument } from '../options.js';
import { print } from '../output.js';

export const steer = new Command('steer')
  .description('send guidance to a running coder')
  .addArgument(runArgument())
  .argument('<text>', 'the guidance, in quotes (after "--" if it starts with a dash)')
  .action(async (id: string, text: string) => {
    await withRun(id, (handle) => handle.steer(text));
    await print(['Sent to the coder.']);
  });
