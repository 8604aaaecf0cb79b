import { randomUUID } from 'node:crypto';
import { deferred } from '../../domain/deferred.js';
import type { Driver } from '../adapter.js';
import { lines } from '../stream.js';

export interface Server {
  /** A GET, or with a body a POST. */
  call<T>(path: string, body?: object): Promise<T>;
  /** Resolves once no later event can be missed. */
  listen<T>(handle: (event: T) => void): Promise<void>;
}

/** Starts `opencode serve` on loopback, with a password that only this process and the server know. */
export async function serve(driver: Driver, env: NodeJS.ProcessEnv): Promise<Server> {
  const { command = 'opencode', args } = driver.turn.agent;
  const password = randomUUID();
  const program = driver.start([command, 'serve', '--hostname=127.0.0.1', '--port=0', ...args], {
    env: { ...env, OPENCODE_SERVER_USERNAME: 'gaffer', OPENCODE_SERVER_PASSWORD: password },
    closeWith: 'SIGTERM',
  });
  const address = deferred<string>();
  program.listen<string>((line) => {
    const url = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
    if (url) address.resolve(url);
  }, lines(program.stdout));
  const url = await address.promise;

  async function request(path: string, body?: object): Promise<Response> {
    const response = await fetch(url + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Basic ${btoa(`gaffer:${password}`)}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response;
  }

  return {
    async call(path, body) {
      return JSON.parse((await (await request(path, body)).text()) || 'null');
    },
    async listen(handle) {
      const connected = deferred<void>();
      const { body } = await request('/event');
      program.listen(handle, events(body as AsyncIterable<Uint8Array>, connected.resolve));
      await connected.promise;
    },
  };
}

async function* events(body: AsyncIterable<Uint8Array>, onEvent: () => void): AsyncGenerator<unknown> {
  for await (const line of lines(body)) {
    if (!line.startsWith('data:')) continue;
    onEvent();
    yield JSON.parse(line.slice('data:'.length));
  }
  throw new Error('its event stream ended early');
}
