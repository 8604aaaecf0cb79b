import { Command } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags extends JsonFlag {
  discard?: boolean;
  base?: string;
}

const DISCARDED = 'is discarded. No branch or pull request was touched.';

export const settle = new Command('settle')
  .description('check whether work has landed, at origin too, or discard it')
  .addArgument(runArgument())
  .option('--discard', 'give the work up; takes any run or board that has ended')
  .option('--base <branch>', "the branch that the work belongs on (default: the run's own base)")
  .action((id: string, { discard, base, json }: Flags) =>
    withGaffer(async (gaffer) => {
      const work = id.startsWith('board-') ? await runOrBoard(gaffer, id) : undefined;
      if (work && 'updates' in work) {
        if (!discard) throw invalidInput(`A board takes only --discard. To land its work: gaffer merge ${work.id}`);
        const board = await work.discard();
        return json ? printJson(board) : print([`The work of ${board.id} ${DISCARDED}`]);
      }
      const run = await gaffer.settle(id, { action: discard ? 'discard' : undefined, base });
      if (json) return printJson(run);
      if (run.state === 'landed') return print([`The work of run ${run.id} has landed.`]);
      if (run.settlement?.result === 'discarded') return print([`The work of run ${run.id} ${DISCARDED}`]);
      const { nextCommands } = await import('../render/next.js');
      await print([`The work of run ${run.id} has not landed.`, ...nextCommands(run).map((line) => `  ${line}`)]);
    }),
  );

withOptions(settle, 'json');
