import { Command } from 'commander';
import { type OverrideFlags, overridesOf, runArgument, type StartFlags, withOptions } from '../options.js';
import { startWork } from '../start.js';

export const accept = new Command('accept')
  .description('approve the changed tests or the paths that had a run rejected')
  .addArgument(runArgument())
  .action((id: string, flags: OverrideFlags & StartFlags & { only?: boolean }) =>
    startWork(flags, async (gaffer) => (await gaffer.get(id)).accept({ only: flags.only, ...overridesOf(flags) })),
  );

withOptions(accept, 'only', 'timeout', 'deliver', 'sandbox', 'noSandbox', 'detach', 'json');
