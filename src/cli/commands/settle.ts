import { Command, Option } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { print, printJson } from '../output.js';

interface Flags extends JsonFlag {
  merge?: boolean;
  discard?: boolean;
  base?: string;
}

const WORDS = {
  integrated: 'is settled: its work has landed.',
  discarded: 'is settled: its work is discarded. No branch or pull request was touched.',
  open: 'is still unresolved: its work has not landed. Settle it with --merge or --discard, or retry it.',
};

export const settle = new Command('settle')
  .description('resolve an unresolved run; with no flag, look whether its work has landed')
  .addArgument(runArgument())
  .option('--merge', 'run the checks, and merge the work if they pass')
  .addOption(new Option('--discard', 'give the work up; takes any run or board that has ended').conflicts('merge'))
  .option('--base <branch>', "the branch that the work belongs on (default: the run's own base)")
  .action((id: string, { merge, discard, base, json }: Flags) =>
    withGaffer(async (gaffer) => {
      const work = id.startsWith('board-') ? await runOrBoard(gaffer, id) : undefined;
      if (work && 'updates' in work) {
        if (!discard) throw invalidInput(`A board takes only --discard. To land its work: gaffer merge ${work.id}`);
        const board = await work.discard();
        return json ? printJson(board) : print([`Board ${board.id} ${WORDS.discarded}`]);
      }
      const run = await gaffer.settle(id, { action: merge ? 'merge' : discard ? 'discard' : undefined, base });
      await (json ? printJson(run) : print([`Run ${run.id} ${WORDS[run.settlement?.result ?? 'open']}`]));
    }),
  );

withOptions(settle, 'json');
