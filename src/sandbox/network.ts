// The two ways out of a sandbox: the proxy, and the forwarded ports.
import { once } from 'node:events';
import { connect, createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import type { ProxyOptions } from './proxy.js';

async function serve(address: ListenOptions, onConnection: (socket: Socket) => unknown): Promise<Server> {
  const server = createServer({ allowHalfOpen: true }, (socket) => onConnection(socket.on('error', () => {})));
  await once(server.listen(address).unref(), 'listening');
  return server;
}

export function serveProxy(address: ListenOptions, options: ProxyOptions): Promise<Server> {
  // Loading the proxy costs as much as all the rest of a start, and most checks never use it.
  let proxy: Promise<Server> | undefined;
  return serve(address, async (socket) => {
    proxy ??= import('./proxy.js').then(({ createProxy }) => createProxy(options));
    (await proxy).emit('connection', socket);
  });
}

export const forwardPort = (path: string, port: number): Promise<Server> =>
  serve({ path }, (inside) => {
    const outside = connect({ host: 'localhost', port, allowHalfOpen: true, noDelay: true });
    outside.on('error', () => inside.destroy());
    inside.on('error', () => outside.destroy());
    inside.pipe(outside).pipe(inside);
  });
