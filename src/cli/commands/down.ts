import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { print, printJson } from '../output.js';

export const down = withOptions(new Command('down'), 'json')
  .description('stop the local service; running coders go on')
  .action(({ json }: JsonFlag) =>
    withGaffer(async (gaffer) => {
      await gaffer.down();
      if (json) return printJson(await gaffer.status());
      await print(['The local service is down. Any unfinished run resumes with: gaffer up']);
    }),
  );
