// Every command loads this folder, so nothing in it imports a heavy package before it is needed.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { systemTable } from '../process/table.js';
import { ensureWorker, reasonToReplace, stopWorker, workerFor } from './background-worker.js';
import { serviceFile, withServiceLock } from './daemon.js';
import { reportsDamage } from './database.js';
import { LOCAL, type ServiceSettings } from './options.js';
import { ensureServer, stopServer } from './server.js';
import { addressOf, isOutdated, liveServer, uiOf } from './server-record.js';
import { liveWorker } from './worker-record.js';

export { LOCAL, type ServiceSettings };

/** Null stands for a part that is down. */
export interface ServiceState {
  temporal: { address: string | null; ui: string | null; pid: number | null };
  worker: { pid: number | null };
}

export function serviceState(home: string): ServiceState {
  const server = liveServer(home);
  return {
    temporal: server
      ? { address: addressOf(server.ports), ui: uiOf(server.ports), pid: server.identity.pid }
      : { address: null, ui: null, pid: null },
    worker: { pid: liveWorker(home)?.identity.pid ?? null },
  };
}

/** Starts whatever is not running, and resolves once Temporal answers. For a cluster, that is only the worker. */
export async function ensureService(given: ServiceSettings): Promise<ServiceState> {
  // Refuses a system that Gaffer does not support, before anything is installed on it.
  systemTable();
  const options = { ...given, home: resolve(given.home) };
  const { home, server = LOCAL } = options;
  const worker = workerFor(options);
  const workerUp = worker && worker.stage !== 'spawned' && !reasonToReplace(home, worker);
  const embedded = liveServer(home);
  const serverUp = server !== LOCAL || (embedded?.ready && !isOutdated(embedded) && !reportsDamage(home));
  if (workerUp && serverUp) return serviceState(home);

  return withServiceLock(home, async () => {
    if (server === LOCAL) await ensureServer(options);
    await ensureWorker(options);
    return serviceState(home);
  });
}

/** Stops the worker, then the server. Agents are under their keepers, and go on. */
export async function stopService(home: string): Promise<void> {
  if (!existsSync(serviceFile(home, '.'))) return;
  await withServiceLock(home, async () => {
    await stopWorker(home);
    await stopServer(home);
  });
}
