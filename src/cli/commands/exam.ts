import { Command } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import { withGaffer } from '../connection.js';
import { runArgument, type StartFlags, withOptions } from '../options.js';
import { note, print, printJson } from '../output.js';
import { oneLine, safe } from '../render/text.js';
import { startWork } from '../start.js';

export const exam = new Command('exam')
  .description("print the examiner's tests, or take them into the work")
  .addArgument(runArgument())
  .argument('[files...]', 'with --take, the tests to take (default: those that the work passes)')
  .option('--take', 'commit them on top of the work, and have that checked in a new run')
  .action(async (id: string, files: string[], flags: StartFlags & { take?: boolean }) => {
    const takeExam = files.length > 0 ? files : true;
    if (flags.take) return startWork(flags, async (gaffer) => (await gaffer.get(id)).retry({ takeExam }));
    if (files.length > 0 || flags.detach) throw invalidInput('Files and --detach go with --take.');
    const tests = await withGaffer(async (gaffer) => (await gaffer.get(id)).exam());
    if (flags.json) return printJson(tests);
    if (tests.length === 0) return note('This run has no tests by an examiner.');
    for (const { file, task_quote, result, text } of tests) {
      await print([oneLine(`# ${file} (${result ?? 'not run'}): "${task_quote}"`), safe(text).trimEnd(), '']);
    }
  });

withOptions(exam, 'detach', 'json');
