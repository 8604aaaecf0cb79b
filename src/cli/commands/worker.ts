import { Command } from 'commander';
import { telemetrySettings } from '../../service/telemetry-settings.js';
import { startSpawner } from '../../spawn/index.js';
import { positiveInteger, repeated } from '../options.js';
import { note } from '../output.js';

export const worker = new Command('worker')
  .description('run a worker in the foreground, for a cluster')
  .option('--repo <dir|url>', 'let whoever reaches Temporal run code in the repository; repeatable', repeated)
  .option('--coders <n>', 'how many coders run at once on this host (default: no limit)', positiveInteger)
  .addHelpText('after', '\nTEMPORAL_ADDRESS, TEMPORAL_NAMESPACE or a temporal.toml profile selects the cluster.')
  .action(async ({ repo: repos, coders }: { repo?: string[]; coders?: number }) => {
    // A bad setting is refused before a working worker has made way.
    telemetrySettings(process.env);
    const stopping = new AbortController();
    for (const name of ['SIGTERM', 'SIGINT']) {
      process.on(name, () => {
        if (stopping.signal.aborted) process.exit(1);
        note('Shutting down. Running coders continue, and the next worker of this home reattaches to them.');
        stopping.abort();
      });
    }
    const [{ runWorker }, { installRuntime }, { Home }] = await Promise.all([
      import('../../worker/index.js'),
      import('../../worker/telemetry.js'),
      import('../../store/home.js'),
    ]);
    startSpawner();
    const home = new Home(process.env);
    let closeLog: (() => Promise<void>) | undefined;
    await runWorker({
      repos,
      coders,
      signal: stopping.signal,
      onNotice: note,
      // Until then, the metrics port and the log are the background worker's.
      onRegistered() {
        closeLog = installRuntime(home, process.env, { foreground: true });
      },
      onReady: () => note(`The worker is ready on ${home.host}, with its runs in ${home.dir}.`),
    }).finally(() => closeLog?.());
    // An activity that has let go of its process may still hold a timer.
    process.exit(0);
  });
