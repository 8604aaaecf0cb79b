import { Command } from 'commander';
import { withRun } from '../connection.js';
import { runArgument, withOptions } from '../options.js';
import { print } from '../output.js';
import { jsonText } from '../render/text.js';

export const events = withOptions(new Command('events'), 'follow')
  .description("print a run's events as JSON lines")
  .addArgument(runArgument())
  .action((id: string, { follow }: { follow: boolean }) =>
    withRun(id, async (handle) => {
      for await (const event of handle.events({ follow })) await print([jsonText(event)]);
    }),
  );
