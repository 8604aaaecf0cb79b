import { GafferError } from '../domain/errors.js';
import { isOlder, thisBuild, WORKER_PROGRAM } from './build.js';
import { awaitStart, serviceFile, startDaemon, startFailure, stopDaemon, withoutTemporalSettings } from './daemon.js';
import { LOCAL, type ServiceSettings } from './options.js';
import { telemetrySettings } from './telemetry-settings.js';
import { embeddedAddress, liveWorker, readWorker, type WorkerRecord, writeWorker } from './worker-record.js';

const LOG = 'worker-output.log';

/** The home's live worker, if it has one. A home serves one Temporal at a time. */
export function workerFor({ home, server = LOCAL }: ServiceSettings): WorkerRecord | undefined {
  const worker = liveWorker(home);
  if (!worker || worker.server === server) return worker;
  const name = (which: string) => (which === LOCAL ? 'the embedded Temporal' : which);
  throw new GafferError(
    'refused',
    `The worker of ${home} (pid ${worker.identity.pid}) serves ${name(worker.server)}, but this command is set to use ` +
      `${name(server)}. Stop it with "gaffer down", or set another GAFFER_HOME.`,
  );
}

/** Why a worker has to make way, if it does. One that a person runs in the foreground is theirs to restart. */
export function reasonToReplace(home: string, worker: WorkerRecord): string | undefined {
  if (worker.foreground) return undefined;
  if (worker.address !== embeddedAddress(home, worker.server)) return 'Temporal has moved';
  if (isOlder(worker.build, thisBuild())) return `it is an older build (${worker.build.version})`;
  return undefined;
}

/** Brings a worker up. The caller holds the service's lock. */
export async function ensureWorker(options: ServiceSettings): Promise<void> {
  const { home, env, server = LOCAL, onNotice } = options;
  // A bad setting is refused here, where the user sees it, and before a working worker has made way.
  telemetrySettings(env);
  const found = workerFor(options);
  if (found) {
    const reason = reasonToReplace(home, found);
    if (!reason && (await reaches(home, found, 'registered')) === 'started') return;
    if (reason) onNotice?.(`Restarting the worker: ${reason}. Running agents are not disturbed.`);
    await stopWorker(home);
  }

  // Runs queue up in Temporal, so there is no need to wait for the polling. But if the last worker never got that
  // far, this one is watched until it does: otherwise it could be revived for ever, and nobody would learn why.
  const last = readWorker(home);
  const goal = last && last.stage !== 'ready' ? 'ready' : 'registered';
  const log = serviceFile(home, LOG);
  const address = embeddedAddress(home, server);
  await startDaemon({
    command: [process.execPath, WORKER_PROGRAM, ...(server === LOCAL ? ['--local'] : [])],
    env: { ...(server === LOCAL ? withoutTemporalSettings(env) : env), GAFFER_HOME: home },
    // A cluster's settings may name files by relative paths. The worker leaves this folder once it has read them.
    cwd: server === LOCAL ? undefined : '.',
    log,
    record: (identity) =>
      writeWorker(home, { server, foreground: false, identity, build: thisBuild(), address, stage: 'spawned' }),
  });
  const result = await reaches(home, readWorker(home) as WorkerRecord, goal);
  if (result === 'started') return;
  await stopWorker(home);
  throw startFailure('The worker', result, log);
}

export async function stopWorker(home: string): Promise<void> {
  const worker = liveWorker(home);
  if (worker) await stopDaemon('The worker', worker.identity);
}

const reaches = (home: string, worker: WorkerRecord, goal: WorkerRecord['stage']) =>
  awaitStart(worker.identity, () => [goal, 'ready'].includes(readWorker(home)?.stage ?? 'spawned'));
