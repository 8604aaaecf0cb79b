// Plain JavaScript without jest, so that the benchmark can use it too.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { GAFFER } from '../world/world.js';

/** Starts `gaffer web`, and waits for its address. */
export async function serve(world, { args = ['--port', '0'], program = GAFFER, ...options } = {}) {
  const server = world.exec(process.execPath, [program, 'web', ...args], options);
  const [url] = await Promise.race([
    once(createInterface(server.stdout), 'line'),
    server.then(({ stderr }) => Promise.reject(new Error(`gaffer web ended: ${stderr}`))),
  ]);
  return {
    url,
    port: new URL(url).port,
    /** The address of one of its screens or calls. */
    at: (path) => Object.assign(new URL(url), { pathname: path }).href,
    stop(signal = 'SIGINT') {
      server.kill(signal);
      return server;
    },
  };
}
