import { Command } from 'commander';
import { withGaffer } from '../connection.js';
import { type JsonFlag, repeated, withOptions } from '../options.js';
import { print, printJson } from '../output.js';

export const down = withOptions(new Command('down'), 'json')
  .description('stop the local service; running coders continue')
  .option('--repo <dir|url>', 'only close a repository that was opened; repeatable', repeated)
  .option('--at-login', 'only remove its start at login')
  .action(({ repo: repos, atLogin, json }: JsonFlag & { repo?: string[]; atLogin?: boolean }) =>
    withGaffer(async (gaffer) => {
      await gaffer.down({ repos, atLogin });
      if (json) return printJson(await gaffer.status());
      if (atLogin) await print(['The service no longer starts at login. To stop it now: gaffer down']);
      if (repos) await print(['Closed to starts and steers through Temporal. Live runs continue.']);
      if (atLogin || repos) return;
      await print(['The local service is down. Any unfinished run resumes with: gaffer up']);
    }),
  );
