import { setFlagsFromString } from 'node:v8';
import { DefaultLogger, type LogEntry, Runtime, type RuntimeOptions } from '@temporalio/worker';
import { messageOf } from '../domain/errors.js';
import { thisBuild } from '../service/build.js';
import { telemetrySettings } from '../service/telemetry-settings.js';
import type { Home } from '../store/home.js';
import { logLine, openLog } from './log.js';

const SECONDS = [1, 5, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 14_400];
const BUCKETS = {
  gaffer_phase_seconds: SECONDS,
  gaffer_run_seconds: SECONDS,
  gaffer_run_cost_usd: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100],
};

/** What the SDK says for each task queue at every start and shutdown. */
const isRoutine = ({ level, message }: LogEntry): boolean =>
  /^No .* registered, not polling/.test(message) || (level === 'INFO' && message === 'Worker state changed');

/**
 * Sets up the SDK's runtime for a worker process, once, before it connects: its log, and its metrics if they are asked
 * for. Answers with a function that writes out the rest of the log, to be awaited before the process exits.
 */
export function installRuntime(home: Home, env: NodeJS.ProcessEnv, { foreground = false } = {}): () => Promise<void> {
  // With memory to spare, V8 lets garbage grow to several times what is live, which on a large board is hundreds of MB.
  setFlagsFromString('--heap-growing-percent=30');
  const { level, metrics } = telemetrySettings(env);
  const file = openLog(home.path('service'));
  const logger = new DefaultLogger(level, (entry) => {
    if (isRoutine(entry) && level !== 'DEBUG' && level !== 'TRACE') return;
    const line = logLine(entry);
    file.write(line);
    if (foreground) process.stderr.write(line);
  });
  const install = (telemetryOptions: RuntimeOptions['telemetryOptions']) =>
    Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: {
        // The SDK's core is talkative, so it is heard in full only by someone who is debugging.
        logging: { forward: {}, filter: { core: level === 'INFO' ? 'WARN' : level, other: 'ERROR' } },
        ...telemetryOptions,
      },
    });

  let runtime: Runtime;
  try {
    const prometheus = { useSecondsForDurations: true, histogramBucketOverrides: BUCKETS };
    runtime = install(metrics ? { metrics: { prometheus: { ...prometheus, bindAddress: metrics } } } : {});
  } catch (error) {
    if (!metrics) throw error;
    // Runs matter more than their metrics.
    logger.error(`No metrics are served on ${metrics}. Set GAFFER_METRICS to a free port.`, {
      cause: messageOf(error),
    });
    runtime = install({});
  }
  logger.info('Worker starting', { version: thisBuild().version, pid: process.pid, host: home.host });
  return () => {
    runtime.flushLogs();
    return file.close();
  };
}
