import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, repeated, withOptions } from '../options.js';
import { lookOf, note, print, printJson } from '../output.js';
import { serviceLines } from '../render/service.js';
import { commandLine } from '../render/text.js';

export const up = new Command('up')
  .description('start the local service: Temporal and a worker')
  .option('--repo <dir|url>', 'let whoever reaches this Temporal run code in the repository; repeatable', repeated)
  .option('--at-login', 'also start it at every login, so that work resumes after a reboot')
  .action(({ repo, atLogin, json }: JsonFlag & { repo?: string[]; atLogin?: boolean }) =>
    withGaffer(async (gaffer) => {
      const service = await gaffer.up({ repos: repo, atLogin });
      const places = { home: gaffer.home, runs: service.temporal.ui && (await gaffer.url()) };
      await (json ? printJson(service) : print(serviceLines(service, places, lookOf())));
      for (const each of repo ?? []) note(`Close it again with: ${commandLine('gaffer', 'down', '--repo', each)}`);
    }),
  );

withOptions(up, 'json');
