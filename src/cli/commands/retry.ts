import { Command } from 'commander';
import { OVERRIDES, type OverrideFlags, overridesOf, runArgument, type StartFlags, withOptions } from '../options.js';
import { startWork } from '../start.js';

export const retry = new Command('retry')
  .description("run a task again, going on from a run's branch")
  .addArgument(runArgument())
  .argument('[text]', 'guidance for the coder, or the answer to its question')
  .action((id: string, text: string | undefined, flags: OverrideFlags & StartFlags) =>
    startWork(flags, async (gaffer) => (await gaffer.get(id)).retry({ text, ...overridesOf(flags) })),
  );

withOptions(retry, ...OVERRIDES, 'detach', 'json');
