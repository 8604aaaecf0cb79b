import type { Client } from '@temporalio/client';
import { GafferError, messageOf, refused } from '../domain/errors.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { ensureService, type ServiceState, serviceState } from '../service/index.js';
import { chooseServer, type ServerChoice } from '../service/server-choice.js';
import { Home } from '../store/home.js';
import type { Works } from '../work/works.js';
import type { ConnectOptions } from './api.js';

/** What the calls of one client share. Temporal's packages are loaded, and the service started, on first need. */
export class ClientContext {
  readonly env: NodeJS.ProcessEnv;
  readonly home: Home;
  readonly notice: (message: string) => void;
  readonly #closing = new AbortController();
  #server?: Promise<ServerChoice>;
  #clients = new Map<string, Promise<Client>>();

  constructor({ env = process.env, home, onNotice = () => {} }: ConnectOptions) {
    this.env = env;
    this.home = new Home(env, home);
    this.notice = onNotice;
  }

  server(): Promise<ServerChoice> {
    this.#server ??= chooseServer(this.env);
    return this.#server;
  }

  /** Aborted with `signal`, or when the client is closed. Always a new one: Temporal's calls leave listeners on it. */
  signal(signal?: AbortSignal): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.#closing.signal] : [this.#closing.signal]);
  }

  /** Does `read` with a fresh look at where this home's work stands, and keeps what git answered. */
  async withWorks<T>(read: (works: Works) => Promise<T>): Promise<T> {
    const { Works } = await import('../work/works.js');
    const works = new Works(this.home, captureEnvironment(this.env));
    return read(works).finally(() => works.landings.remember());
  }

  /** Starts whichever part of this home's service is not running. Cheap when all is well. */
  async revive(): Promise<ServiceState> {
    const { name } = await this.server();
    return ensureService({ home: this.home.dir, env: this.env, onNotice: this.notice, server: name });
  }

  /** A client of the chosen server. The embedded one is started if need be. */
  async client({ revive = true } = {}): Promise<Client> {
    this.#closing.signal.throwIfAborted();
    const { connection, namespace } = await this.server();
    if (revive && !connection) await this.revive();
    const options = connection ?? { address: serviceState(this.home.dir).temporal.address ?? '' };
    // The embedded server may come back at another address.
    const address = options.address ?? '';
    const client =
      this.#clients.get(address) ??
      import('../temporal/open-client.js').then(({ openClient }) =>
        openClient(options, namespace, this.#closing.signal),
      );
    this.#clients.set(address, client);
    return client.catch((cause) => {
      this.#clients.delete(address);
      throw new GafferError('service_unavailable', `Temporal at ${address} does not answer: ${messageOf(cause)}`, {
        cause,
      });
    });
  }

  async close(): Promise<void> {
    this.#closing.abort(refused('The client was closed.'));
    await Promise.allSettled([...this.#clients.values()].map(async (client) => (await client).connection.close()));
    this.#clients.clear();
  }
}
