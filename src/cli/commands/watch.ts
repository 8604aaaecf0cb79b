import { Command, Option } from 'commander';
import { invalidInput } from '../../domain/errors.js';
import { withGaffer } from '../connection.js';
import { OVERRIDES, overridesOf, positiveInteger, type WorkFlags, withOptions } from '../options.js';
import { note, print, printJson } from '../output.js';

type Flags = WorkFlags & {
  label?: string;
  every?: string;
  jobs?: number;
  totalBudget?: string;
  stop?: boolean;
  list?: boolean;
  dryRun?: boolean;
};

export const watch = new Command('watch')
  .description('keep taking the issues that have a label')
  .option('--label <name>', 'the label')
  .option('--every <duration>', 'how often to poll the issues (default: 1m)')
  .option('-j, --jobs <n>', 'how many issues are worked on at once (default: 4)', positiveInteger)
  .option('--total-budget <usd>', 'start no more runs once they have cost this much, or none (default: 250 a day)')
  .addOption(new Option('--stop', 'take no more issues; live runs continue').conflicts(['every', 'jobs', 'dryRun']))
  .addOption(new Option('--dry-run', 'print the issues that have the label now'))
  .addOption(new Option('--list', 'list the watches and their issues').conflicts(['label', 'stop', 'dryRun']))
  .action(async (flags: Flags) => {
    const { label, every, jobs, totalBudget, repo, base, config, preflight, json } = flags;
    const { watchLines } = await import('../render/watch.js');
    if (flags.list) {
      const watches = await withGaffer((gaffer) => gaffer.listWatches());
      return json
        ? printJson(watches)
        : print(watches.length > 0 ? watches.flatMap(watchLines) : ['Nothing is watched.']);
    }
    if (label === undefined) throw invalidInput('Name the label to watch: --label NAME.');
    const options = { jobs, repo, base, config, preflight, ...overridesOf(flags) };
    if (flags.dryRun) return (await import('../board/dry-run.js')).dryRunBoard({ ...options, tasks: { label } }, flags);

    const result = await withGaffer((gaffer) =>
      flags.stop ? gaffer.stopWatch({ label, repo }) : gaffer.watch({ ...options, label, every, totalBudget }),
    );
    await (json ? printJson(result) : print(flags.detach ? [result.id] : watchLines(result)));
    if (!flags.stop) note('It runs in the background. See it with "gaffer watch --list", and end it with --stop.');
  });

withOptions(watch, 'base', 'preflight', 'repo', 'config', ...OVERRIDES, 'detach', 'json');
