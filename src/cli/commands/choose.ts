import { Command } from 'commander';
import { type OverrideFlags, overridesOf, runArgument, type StartFlags, withOptions } from '../options.js';
import { startWork } from '../start.js';

export const choose = new Command('choose')
  .description("take another rival's work in place of the chosen one's")
  .addArgument(runArgument())
  .action((id: string, flags: OverrideFlags & StartFlags & { only?: boolean }) =>
    startWork(flags, async (gaffer) => (await gaffer.get(id)).choose({ only: flags.only, ...overridesOf(flags) })),
  );

withOptions(choose, 'only', 'timeout', 'deliver', 'sandbox', 'noSandbox', 'detach', 'json');
