import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import type { Gaffer } from '../client/index.js';
import { codeOf, invalidInput } from '../domain/errors.js';
import { apiOf } from './api.js';
import { ownOrigin, strictHeaders, ticketTo, withToken } from './guards.js';
import { pageOf } from './page.js';

const WARM_UP_MS = 5000;

export interface Dashboard {
  url: string;
  /** Leads to `url`, once. */
  ticket: string;
  close(): Promise<void>;
}

/** Serves the dashboard on loopback. A home's URL stays the same, so an open page outlives a restart. */
export async function serveDashboard(gaffer: Gaffer, port?: number): Promise<Dashboard> {
  const token = await gaffer.token();
  const path = `/?token=${token}`;
  const ticket = ticketTo(path);
  const boundPort = () => (server.address() as AddressInfo).port;
  const app = new Hono()
    .use(...strictHeaders(), ownOrigin(boundPort), ticket.redeem, withToken(token))
    .route('/api', apiOf(gaffer))
    .route('/', pageOf(token));
  // The client shares this process, and must keep Node's own Request and Response.
  const server: Server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  await listen(server, port ?? usualPort(gaffer.home)).catch((error) => {
    if (port === undefined) return listen(server, 0);
    const why = { EADDRINUSE: 'is in use', EACCES: 'is not open to this user' }[String(codeOf(error))];
    throw why ? invalidInput(`Port ${port} ${why}. Choose another, or leave out --port.`) : error;
  });
  // The first reading of a large home is slow, and is remembered. The page reports one that fails.
  await gaffer.inbox({ signal: AbortSignal.timeout(WARM_UP_MS) }).catch(() => {});
  const origin = `http://127.0.0.1:${boundPort()}`;
  return {
    url: `${origin}${path}`,
    ticket: `${origin}${ticket.path}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

const listen = (server: Server, port: number) => once(server.listen(port, '127.0.0.1'), 'listening');

/** Below the ports that systems hand out by themselves, and above all that browsers refuse. */
const usualPort = (home: string): number => 20_000 + (createHash('sha256').update(home).digest().readUInt16BE() % 7000);
