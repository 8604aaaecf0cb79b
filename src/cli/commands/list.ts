import { Command, Option } from 'commander';
import type { ListOptions } from '../../client/api.js';
import { STATUSES } from '../../domain/outcome.js';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, note, print, printJson } from '../output.js';

export const list = new Command('list')
  .description('list the newest 20 runs')
  .option('-a, --all', 'every run')
  .addOption(new Option('--status <status>', 'only runs with this status').choices(['active', ...STATUSES]))
  .option('--repo <dir|url>', "only this repository's runs")
  .action(async ({ all, status, repo, json }: JsonFlag & Pick<ListOptions, 'status' | 'repo'> & { all?: boolean }) => {
    const limit = all ? Number.POSITIVE_INFINITY : undefined;
    const runs = await withGaffer((gaffer) => gaffer.list({ limit, status, repo }));
    if (json) return printJson(runs);
    if (runs.length === 0)
      return note(status ? `No run is ${status}.` : 'No runs yet. Try: gaffer run "describe a task"');
    const { runTable } = await import('../render/runs.js');
    const { isStalled, SERVICE_DOWN } = await import('../../client/stalled.js');
    await print([...runTable(runs, lookOf()), ...(runs.some(isStalled) ? ['', SERVICE_DOWN] : [])]);
  });

withOptions(list, 'json');
