// Keeps other accounts from the embedded Temporal: it gets a network namespace of its own, behind `relay.ts`.
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { codeOf } from '../domain/errors.js';
import { readBytes } from '../files/lines.js';
import { packageFile } from '../files/package.js';
import { runProgram } from '../spawn/index.js';
import { type Daemon, FIRST_LENT, startDaemon } from './daemon.js';
import type { RelayOrder } from './relay.js';
import { LOOPBACK, type Ports } from './server-record.js';

/** Bubblewrap brings the namespace's loopback up, and is what Ubuntu's users have allowed namespaces for the sandbox. */
const NAMESPACE = ['--dev-bind', '/', '/', '--unshare-net'];

/** The words that start a program in a namespace, or why the server cannot have one here. */
export async function findSeclusion(program: string, env: NodeJS.ProcessEnv): Promise<string[] | { exposed: string }> {
  if (process.platform !== 'linux') return { exposed: 'only Linux can keep them out' };
  if (program.startsWith('/snap/')) return { exposed: 'a snap cannot start in a namespace' };
  const { default: which } = await import('which');
  const bwrap = await which('bwrap', { path: `${env.PATH}:/usr/bin:/bin`, nothrow: true });
  if (!bwrap) return { exposed: 'bubblewrap is not installed' };
  const { exitCode, stderr } = await runProgram([bwrap, ...NAMESPACE, '/bin/sh', '-c', ':'], { cwd: '/', env: {} });
  return exitCode === 0 ? [bwrap, ...NAMESPACE] : { exposed: `bubblewrap does not start (${stderr.trim()})` };
}

/** Starts the server and its relay. False if another program has one of the ports. */
export async function startSecluded(daemon: Daemon, within: string[], ports: Ports): Promise<boolean> {
  const numbers = [ports.grpc, ports.ui];
  const sockets: Server[] = [];
  // A table that was opened here goes on showing this network.
  const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter(existsSync).map((file) => openSync(file, 'r'));
  try {
    for (const port of numbers) {
      const socket = createServer((early) => early.destroy());
      sockets.push(socket);
      await once(socket.listen(port, LOOPBACK), 'listening');
    }
    const lent = [...sockets.map(descriptorOf), ...tables];
    const order: RelayOrder = {
      uid: process.geteuid?.() ?? 0,
      listeners: numbers.map((port, index) => ({ port, fd: FIRST_LENT + index })),
      tables: tables.map((_, index) => FIRST_LENT + sockets.length + index),
    };
    const closed = lent.map((_, index) => `${FIRST_LENT + index}<&-`).join(' ');
    const script = `exec 9> >(exec "$1" "$2" "$3"); echo "Relay: $!"; shift 3; exec "$@" ${closed}`;
    const relay = [process.execPath, packageFile('dist/service/relay.js'), JSON.stringify(order)];
    const command = ['bash', '--norc', '-c', script, 'gaffer', ...relay, ...daemon.command];
    await startDaemon({ ...daemon, command, within, lent });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EADDRINUSE') return false;
    throw error;
  } finally {
    for (const socket of sockets) socket.close();
    for (const table of tables) closeSync(table);
  }
}

/** Node passes a listening socket on only to another Node program, or by this number. */
const descriptorOf = (socket: Server): number => (socket as Server & { _handle: { fd: number } })._handle.fd;

/** The pid that a server's log gives for its relay. */
export function relayIn(log: string): number | undefined {
  return Number(/^Relay: (\d+)\n/m.exec(readBytes(log, 0, 2 ** 12).toString())?.[1]) || undefined;
}
