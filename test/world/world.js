// A scratch machine for the built product: its own HOME and Gaffer home, a real Temporal server, real repositories.
// Plain JavaScript without jest, so that the chaos test and the benchmark can use it too.
import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../dist/files/package.js';
import { temporalProgram } from '../../dist/service/temporal-program.js';
import { Gate } from './gate.js';
import { built, load } from './load.js';
import { kill, processesNaming } from './processes.js';
import { Repo } from './repo.js';

export const { connect, GafferError } = await built('client/index');

export const GAFFER = packageFile('dist/bin/gaffer.js');

export class World {
  notices = [];
  #names = 0;
  #temporal;

  /**
   * `env` may be a function of the scratch HOME. Unless `sandbox` is set, the user has turned the sandbox off in their
   * settings, since it needs bubblewrap and doubles the time of a run.
   */
  async open({ env = {}, sandbox = false } = {}) {
    this.dir = await realpath(await mkdtemp(join(tmpdir(), 'gaffer-test-')));
    this.home = join(this.dir, 'state');
    const HOME = join(this.dir, 'user');
    await mkdir(join(HOME, '.config/gaffer'), { recursive: true });
    if (!sandbox) await writeFile(join(HOME, '.config/gaffer/config.toml'), 'sandbox = false\n');
    this.env = {
      // None of this machine's own agent programs: only the system's folders and this Node.
      PATH: `${await nodeOnly(this.dir)}:${packageFile('.tools/bin')}:/usr/bin:/bin`,
      HOME,
      GAFFER_HOME: this.home,
      GAFFER_TEMPORAL_CLI: await temporalProgram(process.env),
      GIT_CONFIG_NOSYSTEM: '1',
      // So that no worker asks the real machine to stay awake.
      DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${join(this.dir, 'no-bus')}`,
      ...(typeof env === 'function' ? await env(HOME) : env),
    };
    this.client = await connect({ env: this.env, onNotice: (notice) => this.notices.push(notice) });
    return this;
  }

  /** A path in the scratch folder that no other test has. */
  path(name) {
    return join(this.dir, `${name}-${++this.#names}`);
  }

  /** A repository whose `main` has one commit, with `files` and with `config` as its gaffer.toml. */
  repo({ name = 'repo', ...contents } = {}) {
    return Repo.create(this, this.path(name), contents);
  }

  gate() {
    return new Gate(this.path('gate'));
  }

  /** Runs a program in this world's environment. A failure is the result's `exitCode`. */
  exec(program, args, { env, ...options } = {}) {
    const stdin = 'input' in options ? undefined : 'ignore';
    const defaults = { cwd: this.dir, extendEnv: false, reject: false, stdin };
    return execa(program, args, { ...defaults, env: { ...this.env, ...env }, ...options });
  }

  gaffer(args, options) {
    return this.exec(process.execPath, [GAFFER, ...args], options);
  }

  async json(args, options) {
    const { stdout, stderr } = await this.gaffer([...args, '--json'], options);
    if (!stdout) throw new Error(`gaffer ${args.join(' ')} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Temporal's own client, connected to this world's server. */
  async temporal() {
    const { address } = (await this.client.up()).temporal;
    if (this.#temporal?.address !== address) {
      const { Client, Connection } = await load('@temporalio/client');
      // A history that was padded until it continued as new is over gRPC's usual limit.
      const channelArgs = { 'grpc.max_receive_message_length': -1 };
      // A server that has just been killed has no address, and must not cost the connection that will serve again.
      if (!address) throw new Error('Temporal is down.');
      const client = new Client({ connection: await Connection.connect({ address, channelArgs }) });
      const earlier = this.#temporal;
      this.#temporal = { address, client };
      if (earlier?.address !== address) await earlier?.client.connection.close();
    }
    return this.#temporal.client;
  }

  /** Any call that waits for a run, such as `result()`, revives what these kill. */
  async killWorker() {
    await kill((await this.client.status()).worker.pid);
  }

  async killTemporal() {
    await kill((await this.client.status()).temporal.pid);
  }

  /** Ends all that is still running, and fails if a process is left. `keep` spares the files, for a post-mortem. */
  async close({ keep = false } = {}) {
    try {
      const held = (await this.client.list({ limit: Infinity })).filter(({ custody }) => custody !== 'released');
      await Promise.allSettled(held.map(async ({ id }) => (await this.client.get(id)).stop({ force: true })));
    } finally {
      await this.#temporal?.client.connection.close();
      await this.client.close();
      await this.client.down();
    }
    const left = await processesNaming(this.dir);
    if (left.length > 0) throw new Error(`Processes were left behind:\n${left.join('\n')}`);
    if (!keep) await rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function nodeOnly(dir) {
  const bin = join(dir, 'bin');
  await mkdir(bin);
  await symlink(process.execPath, join(bin, 'node'));
  return bin;
}
