import { Command } from 'commander';
import type { Budget } from '../../domain/budget.js';
import { invalidInput } from '../../domain/errors.js';
import { runOrBoard } from '../connection.js';
import { OVERRIDES, type OverrideFlags, overridesOf, runArgument, type StartFlags, withOptions } from '../options.js';
import { startWork } from '../start.js';

type Flags = OverrideFlags & StartFlags & { only?: boolean; totalBudget?: Budget };

export const retry = new Command('retry')
  .description('continue where a run or a board left off')
  .addArgument(runArgument())
  .argument('[text]', 'guidance for the coder, or the answer to its question')
  .action((id: string, text: string | undefined, flags: Flags) =>
    startWork(flags, async (gaffer) => {
      const { only, totalBudget } = flags;
      const work = await runOrBoard(gaffer, id);
      if ('updates' in work) {
        if (only) throw invalidInput("--only is for one task's run, not for a board.");
        return work.retry({ text, totalBudget, ...overridesOf(flags) });
      }
      if (totalBudget !== undefined) throw invalidInput('--total-budget is for a board. For one run, give --budget.');
      return work.retry({ text, only, ...overridesOf(flags) });
    }),
  );

withOptions(retry, 'only', ...OVERRIDES, 'totalBudget', 'detach', 'json');
