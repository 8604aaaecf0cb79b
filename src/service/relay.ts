// The only way to the embedded Temporal, which has no authentication. This program runs beside it, in a network
// namespace of their own. It is handed listening sockets of the machine's loopback, and lets only its user through.
import { readSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { ownerOf } from './socket-owner.js';

/** The kernel's tables change while they are read, so a row can be missed. */
const LOOKS = 3;

export interface RelayOrder {
  uid: number;
  /** Each leads to the same port inside. */
  listeners: { fd: number; port: number }[];
  /** The machine's /proc/net/tcp and tcp6. */
  tables: number[];
}

const { uid, listeners, tables }: RelayOrder = JSON.parse(process.argv[2] as string);
const chunk = Buffer.allocUnsafe(2 ** 16);

/** Stops at the row, since the kernel walks its whole hash table to reach the end. */
function ownerIn(table: number, { remotePort = 0, remoteAddress = '', localPort = 0 }: Socket): number | undefined {
  let text = '';
  for (let at = 0, size = 1; size > 0; at += size) {
    size = readSync(table, chunk, 0, chunk.length, at);
    text = text.slice(text.lastIndexOf('\n') + 1) + chunk.toString('latin1', 0, size);
    const owner = ownerOf(text, { address: remoteAddress, port: remotePort, to: localPort });
    if (owner !== undefined) return owner;
  }
  return undefined;
}

function isWelcome(socket: Socket): boolean {
  for (const table of Array.from({ length: LOOKS }, () => tables).flat()) {
    const owner = ownerIn(table, socket);
    // Root could read the database anyway, and forwards the ports of WSL and of many a virtual machine.
    if (owner !== undefined) return owner === uid || owner === 0;
  }
  return false;
}

for (const { fd, port } of listeners) {
  createServer({ allowHalfOpen: true, noDelay: true }, (outside) => {
    if (!isWelcome(outside)) return outside.destroy();
    const inside = connect({ host: '127.0.0.1', port, allowHalfOpen: true, noDelay: true });
    for (const socket of [outside, inside]) socket.on('error', () => [outside.destroy(), inside.destroy()]);
    outside.pipe(inside).pipe(outside);
  })
    // Running out of descriptors costs one connection.
    .on('error', (error) => console.error(`The relay: ${error.message}`))
    .listen({ fd });
}

// The server holds the other end.
process.stdin.on('close', () => process.exit()).resume();
