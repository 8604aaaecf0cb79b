// Network namespaces of a test's own. They have no way out, and go when the processes that hold them do.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { execa, execaSync } from 'execa';

const isRoot = process.getuid() === 0;
const UNSHARE = ['unshare', ...(isRoot ? [] : ['--map-root-user']), '--net', '--mount'];
const env = { PATH: `${fileURLToPath(new URL('../../.tools/bin', import.meta.url))}:/usr/bin:/bin:/usr/sbin:/sbin` };

/** False on macOS, in most containers, and where users get no namespaces. */
export const canMakeNetworks = Boolean(process.env.CI) || !execaSync({ reject: false })`${UNSHARE} true`.failed;

export class Namespaces {
  #processes = [];

  /** A new one, which can be linked to `beside`. `enter` is what to put before a command to run it there. */
  async add(beside) {
    const words = beside ? [...beside.enter, 'unshare', '--net'] : UNSHARE;
    const holder = this.start([...words, 'sh', '-c', 'echo; read -r _']);
    const { stderr } = await Promise.race([once(holder.stdout, 'data'), holder]);
    if (stderr !== undefined) throw new Error(`This test needs a network namespace, and was refused one: ${stderr}`);
    const { pid } = holder;
    const enter = [
      'nsenter',
      `--target=${pid}`,
      '--net',
      '--mount',
      ...(isRoot ? [] : ['--user', '--preserve-credentials']),
    ];
    return { pid, enter, sh: (...lines) => execa({ env })`${enter} sh -ec ${lines.join('\n')}` };
  }

  /** Starts a program that ends with the namespaces. */
  start([program, ...args]) {
    const started = execa(program, args, { env, reject: false });
    this.#processes.push(started);
    return started;
  }

  async close() {
    for (const started of this.#processes) started.kill();
    await Promise.all(this.#processes);
  }
}
