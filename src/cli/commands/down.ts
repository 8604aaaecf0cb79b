import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, repeated, withOptions } from '../options.js';
import { print, printJson } from '../output.js';

export const down = withOptions(new Command('down'), 'json')
  .description('stop the local service; running coders go on')
  .option('--repo <dir|url>', 'only close a repository that was opened; repeatable', repeated)
  .action(({ repo: repos, json }: JsonFlag & { repo?: string[] }) =>
    withGaffer(async (gaffer) => {
      await gaffer.down({ repos });
      if (json) return printJson(await gaffer.status());
      if (repos) return print(['Closed to starts and steers through Temporal. Runs that were admitted go on.']);
      await print(['The local service is down. Any unfinished run resumes with: gaffer up']);
    }),
  );
