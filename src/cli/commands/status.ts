import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';
import { serviceLines } from '../render/service.js';

export const status = withOptions(new Command('status'), 'json')
  .description('say whether the local service is up')
  .action(({ json }: JsonFlag) =>
    withGaffer(async (gaffer) => {
      const service = await gaffer.status();
      const places = { home: gaffer.home, runs: service.temporal.ui && (await gaffer.url()) };
      await (json ? printJson(service) : print(serviceLines(service, places, lookOf())));
    }),
  );
