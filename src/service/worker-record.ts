import { refused } from '../domain/errors.js';
import { readRecord, replaceFile } from '../files/records.js';
import { type Identity, self } from '../process/identity.js';
import { keepSpareFence } from '../store/spare-fence.js';
import { type Build, thisBuild } from './build.js';
import { isAlive, serviceFile, stopDaemon, withServiceLock } from './daemon.js';
import { LOCAL } from './options.js';
import { addressOf, readServer } from './server-record.js';

export interface WorkerRole {
  /** `local`, or the name of a cluster. */
  server: string;
  foreground: boolean;
}

export interface WorkerRecord extends WorkerRole {
  identity: Identity;
  build: Build;
  /** Where the embedded Temporal was when the worker started. */
  address: string | undefined;
  /** Spawned by a command; running Gaffer's code; polling. */
  stage: 'spawned' | 'registered' | 'ready';
}

export const readWorker = (home: string) => readRecord<WorkerRecord>(serviceFile(home, 'worker.json'));

export const writeWorker = (home: string, record: WorkerRecord): Promise<void> =>
  replaceFile(serviceFile(home, 'worker.json'), JSON.stringify(record));

export function liveWorker(home: string): WorkerRecord | undefined {
  const record = readWorker(home);
  return record && isAlive(record.identity) ? record : undefined;
}

export function embeddedAddress(home: string, server: string): string | undefined {
  const record = server === LOCAL ? readServer(home) : undefined;
  return record && addressOf(record.ports);
}

/** Makes this process the home's one worker. One in the foreground takes over from one in the background. */
export async function registerWorker(home: string, { server, foreground }: WorkerRole): Promise<void> {
  await keepSpareFence(home);
  const register = () =>
    writeWorker(home, {
      server,
      foreground,
      identity: self(),
      build: thisBuild(),
      address: embeddedAddress(home, server),
      stage: 'registered',
    });
  // The command that spawned this process has kept the place for it.
  if (liveWorker(home)?.identity.pid === process.pid) return register();
  await withServiceLock(home, async () => {
    const other = liveWorker(home);
    if (!other) return register();
    if (!foreground || other.foreground || other.server !== server) {
      throw refused(
        `${home} has a worker already (pid ${other.identity.pid}). Stop it with "gaffer down", or set another GAFFER_HOME.`,
      );
    }
    await stopDaemon('The worker', other.identity);
    await register();
  });
}

/** Records that this worker polls. */
export async function markWorkerReady(home: string): Promise<void> {
  const record = readWorker(home);
  if (record?.identity.pid === process.pid) await writeWorker(home, { ...record, stage: 'ready' });
}
