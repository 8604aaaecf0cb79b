// A network of the test's own: a machine, and another host on its LAN. Each has a namespace, and no way out of the two.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { eventually } from '../world/processes.js';

const isRoot = process.getuid() === 0;
const UNSHARE = ['unshare', ...(isRoot ? [] : ['--map-root-user']), '--net', '--mount'];
const env = { PATH: `${packageFile('.tools/bin')}:/usr/bin:/bin:/usr/sbin:/sbin` };

/** False on macOS, in most containers, and where users get no namespaces. */
export const canMakeNetworks = Boolean(process.env.CI) || !execaSync({ reject: false })`${UNSHARE} true`.failed;

/** The other host has all of these. The last is reserved for examples, and passes for the internet. */
export const ADDRESSES = ['10.99.0.2', '172.20.0.2', '192.168.99.2', '100.64.9.2', '198.51.100.2'];

const entering = ({ pid }) => [
  ...['nsenter', `--target=${pid}`, '--net', '--mount'],
  ...(isRoot ? [] : ['--user', '--preserve-credentials']),
];

export class Lan {
  #processes = [];

  /** `names` gives the machine's hosts file. Each of the other host's `ports` leads to a Unix socket of the test's. */
  static async create(folder, { names, ports }) {
    const lan = new Lan();
    const machine = await lan.#hold(UNSHARE);
    const other = await lan.#hold([...entering(machine), 'unshare', '--net']);
    const hosts = join(folder, 'hosts');
    const entries = Object.entries({ localhost: '127.0.0.1', ...names });
    writeFileSync(hosts, entries.map(([name, address]) => `${address} ${name}\n`).join(''));
    const sh = (holder, ...lines) => execa({ env })`${entering(holder)} sh -ec ${lines.join('\n')}`;
    await sh(
      machine,
      `mount --bind ${hosts} /etc/hosts; ip link add here type veth peer name there netns ${other.pid}`,
      ...ADDRESSES.map((address) => `ip address add ${address.replace(/2$/, '1')}/24 dev here`),
      'ip link set lo up; ip link set here up',
    );
    await sh(other, ...ADDRESSES.map((address) => `ip address add ${address}/24 dev there`), 'ip link set there up');
    for (const [port, path] of Object.entries(ports)) {
      lan.#start([...entering(other), 'socat', `TCP4-LISTEN:${port},fork,reuseaddr`, `UNIX-CONNECT:${path}`]);
      await eventually(() => sh(machine, `socat -u /dev/null TCP4:${ADDRESSES[0]}:${port}`).catch(() => false));
    }
    return Object.assign(lan, { enter: entering(machine) });
  }

  #start([program, ...args]) {
    const started = execa(program, args, { env, reject: false });
    this.#processes.push(started);
    return started;
  }

  async #hold(words) {
    const holder = this.#start([...words, 'sh', '-c', 'echo; read -r _']);
    const { stderr } = await Promise.race([once(holder.stdout, 'data'), holder]);
    if (stderr !== undefined) throw new Error(`This test needs a network namespace, and was refused one: ${stderr}`);
    return { pid: holder.pid };
  }

  async close() {
    for (const started of this.#processes) started.kill();
    await Promise.all(this.#processes);
  }
}
