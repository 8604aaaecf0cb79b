import { SEARCH_ATTRIBUTES } from '../domain/search-attributes.js';
import { withoutTemporalSettings } from './daemon.js';
import { LOOPBACK, type Ports } from './server-record.js';

const SETTINGS = {
  'frontend.enableServerVersionCheck': false,
  // At the default of 20 reads a second, every activity waits about 100 ms for its turn.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  // One worker polls here. More partitions only add hops between a task and its poller.
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // An activity is handed to the worker in the reply to the workflow task that asked for it.
  'system.enableActivityEagerExecution': true,
  // The attributes are registered at launch, so there is no need to reread them on every request.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
};

export const serverCommand = (program: string, database: string, ports: Ports): string[] => [
  ...[program, 'server', 'start-dev'],
  ...['--ip', LOOPBACK, '--port', `${ports.grpc}`, '--ui-port', `${ports.ui}`],
  ...['--db-filename', database, '--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
  ...SEARCH_ATTRIBUTES.flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
  ...Object.entries(SETTINGS).flatMap(([key, value]) => ['--dynamic-config-value', `${key}=${JSON.stringify(value)}`]),
];

export const serverEnvironment = (home: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  // Its heap is small and short-lived, so at Go's default it spends much of its time collecting.
  GOGC: '300',
  ...withoutTemporalSettings(env),
  // Temporal insists on knowing its user, whom a container often gives a number and no name.
  USER: env.USER || `${process.getuid?.()}`,
  HOME: env.HOME || home,
});
