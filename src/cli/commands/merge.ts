import { Command } from 'commander';
import type { MergeOptions, RunHandle } from '../../client/index.js';
import { deferred } from '../../domain/deferred.js';
import { invalidInput } from '../../domain/errors.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { explain } from '../failure.js';
import { withInterrupts } from '../interrupts.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, note, print, printJson } from '../output.js';

type Flags = JsonFlag & Pick<MergeOptions, 'verified' | 'squash' | 'sandbox' | 'base' | 'repo'>;

const SOME_LEFT = 30;

export const merge = new Command('merge')
  .description('check work together with its target, and land it')
  .argument('[run...]', 'runs or tasks, or one board')
  .option('--verified', 'land only what is verified: of those, or else of the repository')
  .option('--repo <dir>', 'the repository (default: the one around the current folder)')
  .option('--base <branch>', 'the branch to land on (default: the one that the work started from)')
  .action((names: string[], { verified, squash, sandbox, base, repo, json }: Flags) =>
    withGaffer(async (gaffer) => {
      const boards: string[] = [];
      for (const name of names.filter((it) => it.startsWith('board-'))) {
        if ('updates' in (await runOrBoard(gaffer, name))) boards.push(name);
      }
      if (boards.length > 1) throw invalidInput('Merge one board at a time.');
      const runs = names.filter((name) => !boards.includes(name));
      const interrupted = deferred<void>();
      interrupted.promise.then(() => note('Stopping. Nothing lands unless it has already.'));
      const onRun = (run: RunHandle) =>
        interrupted.promise.then(() => run.stop()).catch((error) => note(explain(error)));
      const result = await withInterrupts([interrupted.resolve], () =>
        gaffer.merge({ runs, board: boards[0], verified, squash, sandbox, base, repo, onRun }),
      );
      process.exitCode = result.left.length > 0 ? SOME_LEFT : 0;
      await (json ? printJson(result) : print((await import('../render/merge.js')).mergeLines(result, lookOf())));
    }),
  );

withOptions(merge, 'squash', 'noSquash', 'sandbox', 'noSandbox', 'json');
