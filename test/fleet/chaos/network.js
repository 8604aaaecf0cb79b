// Three machines, each in a network namespace, around a hub that has Temporal and a git server.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Namespaces } from '../../world/namespaces.js';
import { eventually, isAlive, printed } from '../../world/processes.js';
import { GAFFER } from '../../world/world.js';

const SERVERS = { temporal: '10.99.0.1', git: '10.99.0.2' };
const SETTINGS = ['frontend.enableServerVersionCheck=false', 'history.transferProcessorMaxPollRPS=1000'];

export const ORIGIN = `git://${SERVERS.git}/origin.git`;

/** All that runs in one of the test's namespaces was started by the test, or by what that started. */
function processesIn({ pid: holder }) {
  const namespaceOf = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/ns/net`);
    } catch {
      return undefined;
    }
  };
  const own = namespaceOf(holder);
  if (!own || own === namespaceOf(process.pid)) throw new Error('The namespace is gone.');
  const pids = readdirSync('/proc').map(Number);
  return pids.filter((pid) => pid > 1 && pid !== holder && namespaceOf(pid) === own && isAlive(pid));
}

/** All are stopped first, so that none sees another go, as in a power cut. */
const killAllIn = (namespace) =>
  eventually(() => {
    const pids = processesIn(namespace);
    for (const signal of ['SIGSTOP', 'SIGKILL']) for (const pid of pids) signalIfAlive(pid, signal);
    return pids.length === 0;
  });

function signalIfAlive(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

export class Network {
  #namespaces = new Namespaces();
  machines = [];

  /** Serves `world.dir`/origin.git as `ORIGIN`. */
  async open(world) {
    const hub = await this.#namespaces.add();
    this.hub = hub;
    await hub.sh('ip link set lo up', ...Object.values(SERVERS).map((it) => `ip address add ${it}/32 dev lo`));
    for (const [index, name] of ['alpha', 'beta', 'gamma'].entries()) {
      const own = await this.#namespaces.add(hub);
      const net = `10.99.${index + 1}`;
      await hub.sh(
        `ip link add ${name} type veth peer name hub netns ${own.pid}`,
        `ip address add ${net}.1/24 dev ${name}; ip link set ${name} up`,
      );
      await own.sh(
        `ip address add ${net}.2/24 dev hub; ip link set lo up; ip link set hub up`,
        `ip route add default via ${net}.1`,
      );
      this.machines.push(new Machine(world, own, name));
    }
    const serve = (...words) =>
      world.exec(hub.enter[0], [...hub.enter.slice(1), ...words], { stdio: 'ignore', stdin: undefined });
    const settings = SETTINGS.flatMap((setting) => ['--dynamic-config-value', setting]);
    serve(world.env.GAFFER_TEMPORAL_CLI, 'server', 'start-dev', '--headless', '--ip', '127.0.0.1', ...settings);
    // Temporal's parts look for each other on loopback, whichever address they listen on.
    serve('socat', `TCP4-LISTEN:7233,bind=${SERVERS.temporal},fork,reuseaddr,nodelay`, 'TCP4:127.0.0.1:7233,nodelay');
    serve(
      'git',
      'daemon',
      `--listen=${SERVERS.git}`,
      `--base-path=${world.dir}`,
      '--export-all',
      '--enable=receive-pack',
    );
    for (const address of ['127.0.0.1:7233', `${SERVERS.temporal}:7233`, `${SERVERS.git}:9418`]) {
      await eventually(() => hub.sh(`socat -u /dev/null TCP4:${address}`).catch(() => false), { everyMs: 250 });
    }
    return this;
  }

  async close() {
    for (const machine of this.machines) await machine.crash();
    if (this.hub) await killAllIn(this.hub);
    await this.#namespaces.close();
  }
}

class Machine {
  #worker;
  #number = 0;

  constructor(world, namespace, place) {
    Object.assign(this, { world, namespace, place });
    this.replace();
  }

  /** Another host takes its place, with a name and a home of its own. */
  replace() {
    this.name = `${this.place}${++this.#number}`;
    this.home = join(this.world.dir, this.name);
  }

  gaffer(...args) {
    const env = { GAFFER_HOME: this.home, GAFFER_HOST: this.name, TEMPORAL_ADDRESS: `${SERVERS.temporal}:7233` };
    const [program, ...enter] = this.namespace.enter;
    return this.world.exec(program, [...enter, process.execPath, GAFFER, ...args], { env });
  }

  /** Starts its worker. One that finds Temporal still starting is started again, as a supervisor would. */
  work() {
    return eventually(() => {
      this.#worker = this.gaffer('worker', '--repo', ORIGIN);
      return printed(this.#worker.stderr, 'is ready').then(
        () => true,
        () => false,
      );
    });
  }

  /** Its coders and checks go on. */
  async endWorker(signal = 'SIGKILL') {
    signalIfAlive(this.#worker.pid, signal);
    await eventually(() => !isAlive(this.#worker.pid));
  }

  crash() {
    return killAllIn(this.namespace);
  }

  /** Packets to Temporal vanish. Those to git are refused, and so a transfer that is under way hangs. */
  async cutOff(server) {
    const route = `${server === 'git' ? 'unreachable' : 'blackhole'} ${SERVERS[server]}/32`;
    await this.namespace.sh(`ip route add ${route}`);
    return () => this.namespace.sh(`ip route del ${route}`);
  }

  processes() {
    return processesIn(this.namespace).flatMap((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
      } catch {
        return [];
      }
    });
  }
}
