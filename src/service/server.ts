import { randomInt } from 'node:crypto';
import { readBytes } from '../files/lines.js';
import { identify } from '../process/identity.js';
import { stopWorker } from './background-worker.js';
import { awaitStart, type Daemon, endOfLog, isAlive, startDaemon, startFailure, stopDaemon } from './daemon.js';
import { DATABASE, markFinished, prepareDatabase, reportsDamage } from './database.js';
import type { ServiceSettings } from './options.js';
import { findSeclusion, relayIn, startSecluded } from './seclusion.js';
import { serverCommand, serverEnvironment } from './server-command.js';
import {
  addressOf,
  isOutdated,
  LOOPBACK,
  liveServer,
  type Ports,
  readServer,
  type ServerRecord,
  serverLog,
  uiOf,
  writeServer,
} from './server-record.js';
import { temporalProgram } from './temporal-program.js';
import { liveWorker } from './worker-record.js';

const ATTEMPTS = 4;

/** Brings the embedded Temporal up. The caller holds the service's lock. */
export async function ensureServer({ home, env, onNotice }: ServiceSettings): Promise<void> {
  const found = reportsDamage(home) ? undefined : liveServer(home);
  if (found && isOutdated(found)) {
    onNotice?.('Restarting Temporal, to keep other accounts out of it. Running agents are not disturbed.');
  } else if (found && (found.ready || (await finishStart(home, found)))) {
    // A command that was killed half-way may have left a server that was still starting.
    return;
  }

  const program = await temporalProgram(env, onNotice);
  const seclusion = await findSeclusion(program, env);
  const before = readServer(home)?.ports;
  for (let attempt = 1; ; attempt++) {
    await stopServer(home);
    // A worker would go on with the workflows and the Schedule that it remembers from the database before.
    if ((await prepareDatabase(home, onNotice)) && liveWorker(home)?.foreground === false) await stopWorker(home);
    // A killed server takes a moment to let go of its ports, so they get a second try.
    const ports = before && attempt <= 2 ? before : await freePorts();
    const server = await launch({ home, env }, program, ports, seclusion);
    if (server && (await finishStart(home, server))) {
      if (before && ports !== before) {
        onNotice?.(
          `Another program took Temporal's port. It has moved to ${addressOf(ports)}, its UI to ${uiOf(ports)}.`,
        );
      }
      return;
    }
    const log = serverLog(home);
    if (attempt === ATTEMPTS || (server && !endOfLog(log).includes('address already in use'))) {
      throw startFailure('Temporal', 'died', log);
    }
  }
}

export async function stopServer(home: string): Promise<void> {
  const server = readServer(home);
  if (!server) return;
  const { identity, relay } = server;
  // From here on, other commands queue for the lock instead of connecting to a server on its way out.
  if (isAlive(identity))
    await writeServer(home, { ...server, ready: false }).finally(() => stopDaemon('Temporal', identity));
  if (relay) await stopDaemon("Temporal's relay", relay);
}

/** Undefined if one of the ports was found taken. */
async function launch(
  { home, env }: ServiceSettings,
  program: string,
  ports: Ports,
  seclusion: Awaited<ReturnType<typeof findSeclusion>>,
): Promise<ServerRecord | undefined> {
  const exposure = Array.isArray(seclusion) ? {} : seclusion;
  const daemon: Daemon = {
    // Relative to the service's folder: SQLite would read a "?" or "#" in the home's path as part of a URL.
    command: serverCommand(program, DATABASE, ports),
    env: serverEnvironment(home, env),
    log: serverLog(home),
    record: (identity) => writeServer(home, { identity, ports, ready: false, ...exposure }),
  };
  if (!Array.isArray(seclusion)) await startDaemon(daemon);
  else if (!(await startSecluded(daemon, seclusion, ports))) return undefined;
  return readServer(home);
}

/** False when the server died instead. */
async function finishStart(home: string, server: ServerRecord): Promise<boolean> {
  const log = serverLog(home);
  // Anyone could be answering on the port. Our server prints its address only once it holds it.
  const listens = () => new RegExp(`Server: +\\S+:${server.ports.grpc}\\b`).test(readBytes(log, 0, 2 ** 20).toString());
  let { relay } = server;
  const hasLostRelay = () => {
    const pid = relayIn(log);
    if (pid) relay ??= identify(pid);
    return pid !== undefined && !(relay && isAlive(relay));
  };
  const result = await awaitStart(server.identity, () => hasLostRelay() || (listens() && answers(server.ports)));
  if (hasLostRelay()) await stopDaemon('Temporal', server.identity);
  if (result === 'died' || hasLostRelay()) return false;
  if (result === 'hung') {
    await stopDaemon('Temporal', server.identity);
    throw startFailure('Temporal', result, log);
  }
  markFinished(home);
  await writeServer(home, { ...server, relay, ready: true });
  return true;
}

/** The UI passes the question on over gRPC, which proves both ports without loading Temporal's client. */
async function answers(ports: Ports): Promise<boolean> {
  const { get } = await import('node:http');
  return new Promise((resolve) => {
    get(`${uiOf(ports)}/api/v1/namespaces/default`, { agent: false, signal: AbortSignal.timeout(5000) }, (reply) =>
      resolve(reply.resume().statusCode === 200),
    ).on('error', () => resolve(false));
  });
}

/** Below the range that outgoing connections draw from, so that the ports are likely to be free again next time. */
async function freePorts(): Promise<Ports> {
  const { default: getPort } = await import('get-port');
  const pick = () => getPort({ host: LOOPBACK, port: Array.from({ length: 20 }, () => randomInt(20_000, 32_000)) });
  return { grpc: await pick(), ui: await pick() };
}
