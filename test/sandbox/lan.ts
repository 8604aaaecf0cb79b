// A network of the test's own: a machine, and another host on its LAN. Each has a namespace, and no way out of the two.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Namespaces } from '../world/namespaces.js';
import { eventually } from '../world/processes.js';

export { canMakeNetworks } from '../world/namespaces.js';

/** The other host has all of these. The last is reserved for examples, and passes for the internet. */
export const ADDRESSES = ['10.99.0.2', '172.20.0.2', '192.168.99.2', '100.64.9.2', '198.51.100.2'];

export class Lan extends Namespaces {
  /** `names` gives the machine's hosts file. Each of the other host's `ports` leads to a Unix socket of the test's. */
  static async create(folder, { names, ports }) {
    const lan = new Lan();
    const machine = await lan.add();
    const other = await lan.add(machine);
    const hosts = join(folder, 'hosts');
    const entries = Object.entries({ localhost: '127.0.0.1', ...names });
    writeFileSync(hosts, entries.map(([name, address]) => `${address} ${name}\n`).join(''));
    await machine.sh(
      `mount --bind ${hosts} /etc/hosts; ip link add here type veth peer name there netns ${other.pid}`,
      ...ADDRESSES.map((address) => `ip address add ${address.replace(/2$/, '1')}/24 dev here`),
      'ip link set lo up; ip link set here up',
    );
    await other.sh(...ADDRESSES.map((address) => `ip address add ${address}/24 dev there`), 'ip link set there up');
    for (const [port, path] of Object.entries(ports)) {
      lan.start([...other.enter, 'socat', `TCP4-LISTEN:${port},fork,reuseaddr`, `UNIX-CONNECT:${path}`]);
      await eventually(() => machine.sh(`socat -u /dev/null TCP4:${ADDRESSES[0]}:${port}`).catch(() => false));
    }
    return Object.assign(lan, { enter: machine.enter });
  }
}
