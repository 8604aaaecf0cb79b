import { Command } from 'commander';
import { withRun } from '../connection.js';
import { runArgument } from '../options.js';
import { print } from '../output.js';
import { oneLine } from '../render/text.js';

export const steer = new Command('steer')
  .description('send guidance to a running coder')
  .addArgument(runArgument())
  .argument('<text>', 'the guidance, in quotes (after "--" if it starts with a dash)')
  .action(async (id: string, text: string) => {
    const run = await withRun(id, async (handle) => {
      await handle.steer(text);
      return handle.status();
    });
    const { isStalled, SERVICE_DOWN } = await import('../../client/stalled.js');
    const which = oneLine(`task ${run.task.id} in ${run.repo}, as run ${run.id}`);
    // After a restart of the machine there is no coder until the service starts one, which then gets the guidance.
    await print(
      isStalled(run)
        ? [`Kept for the coder that works on ${which}.`, SERVICE_DOWN]
        : [`Sent to the coder. It works on ${which}.`],
    );
  });
