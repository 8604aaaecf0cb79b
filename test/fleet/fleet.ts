import { Client, Connection } from '@temporalio/client';
import getPort from 'get-port';
import { eventually } from '../world/index.js';

const NAMESPACE = 'team';
const SETTINGS = [
  'frontend.enableServerVersionCheck=false',
  'history.transferProcessorMaxPollRPS=1000',
  // With one partition, hosts take their turns in order.
  'matching.numTaskqueueReadPartitions=1',
  'matching.numTaskqueueWritePartitions=1',
];

/** A cluster that knows nothing of Gaffer, and machines that each have a home and a name of their own. */
export class Fleet {
  #hosts = [];

  static async open(world) {
    const fleet = new Fleet();
    const port = await getPort({ host: '127.0.0.1' });
    const address = `127.0.0.1:${port}`;
    const flags = ['--headless', '--ip', '127.0.0.1', '--port', `${port}`, '--namespace', NAMESPACE];
    const settings = SETTINGS.flatMap((setting) => ['--dynamic-config-value', setting]);
    const server = world.exec(world.env.GAFFER_TEMPORAL_CLI, ['server', 'start-dev', ...flags, ...settings]);
    const connection = await eventually(() => Connection.connect({ address }).catch(() => undefined));
    return Object.assign(fleet, { world, server, address, client: new Client({ connection, namespace: NAMESPACE }) });
  }

  temporal() {
    return this.client;
  }

  host(name) {
    const env = {
      GAFFER_HOME: this.world.path(name),
      GAFFER_HOST: name,
      TEMPORAL_ADDRESS: this.address,
      TEMPORAL_NAMESPACE: NAMESPACE,
    };
    const host = new Host(this.world, env);
    this.#hosts.push(host);
    return host;
  }

  async close() {
    await Promise.all(this.#hosts.map((host) => host.close()));
    await this.client.connection.close();
    this.server.kill('SIGKILL');
    await this.server;
  }
}

class Host {
  #worker;
  #closed = new AbortController();

  constructor(world, env) {
    Object.assign(this, { world, env });
  }

  gaffer(args) {
    return this.world.gaffer(args, { env: this.env, cancelSignal: this.#closed.signal, killSignal: 'SIGKILL' });
  }

  json(args, env) {
    return this.world.json(args, { env: { ...this.env, ...env }, cancelSignal: this.#closed.signal });
  }

  /** Starts `gaffer worker`, and waits until it says that it is ready. */
  async work(...flags) {
    const worker = this.gaffer(['worker', ...flags]);
    this.#worker = worker;
    let said = '';
    worker.stderr.on('data', (chunk) => {
      said += chunk;
    });
    await eventually(() => {
      if (worker.exitCode !== null) throw new Error(`The worker ended: ${said}`);
      return said.includes('is ready');
    });
  }

  async shutDown(signal = 'SIGTERM') {
    // Not the subprocess's own kill, which follows up with SIGKILL.
    process.kill(this.#worker.pid, signal);
    return this.#worker;
  }

  kill() {
    return this.shutDown('SIGKILL');
  }

  /** Its worker hears and says nothing until the returned function is called. */
  freeze() {
    const { pid } = this.#worker;
    process.kill(pid, 'SIGSTOP');
    return () => process.kill(pid, 'SIGCONT');
  }

  async close() {
    this.#closed.abort();
    this.#closed = new AbortController();
    if (!this.#worker) return;
    const held = (await this.json(['list', '--status', 'active'])).filter(({ host }) => host === this.env.GAFFER_HOST);
    await Promise.all(held.map(({ id }) => this.gaffer(['stop', '--force', id])));
    await this.gaffer(['down']);
  }
}
