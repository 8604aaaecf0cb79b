import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { execa, execaSync } from 'execa';
import { GAFFER } from '../world/world.js';

const isRoot = process.getuid() === 0;
const UNSHARE = [...(isRoot ? [] : ['--map-root-user']), '--mount'];

/** False on macOS, in most containers, and where users get no namespaces. */
export const canMount = !execaSync('unshare', [...UNSHARE, 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()], {
  reject: false,
}).failed;

/** A small file system of the test's own, in a mount namespace that only the test's commands enter. */
export class Volume {
  static async create(world, size) {
    const dir = world.path('volume');
    mkdirSync(dir);
    const hold = 'mount -t tmpfs -o "size=$1,mode=700" tmpfs "$2" && echo mounted && read -r _';
    const holder = execa('unshare', [...UNSHARE, 'sh', '-c', hold, 'sh', size, dir], { reject: false });
    const { stderr } = await Promise.race([once(holder.stdout, 'data'), holder]);
    if (stderr !== undefined) throw new Error(`This test needs a mount namespace, and was refused one: ${stderr}`);
    return Object.assign(new Volume(), { world, dir, holder, home: `${dir}/home` });
  }

  exec(words, { cwd = this.world.dir, ...options } = {}) {
    const enter = [`--target=${this.holder.pid}`, '--mount', ...(isRoot ? [] : ['--user', '--preserve-credentials'])];
    return this.world.exec('nsenter', [...enter, 'env', `--chdir=${cwd}`, ...words], {
      env: { GAFFER_HOME: this.home },
      ...options,
    });
  }

  async sh(line) {
    return (await this.exec(['sh', '-c', line], { cwd: this.dir, reject: true })).stdout;
  }

  /** A command whose home is on the volume. */
  gaffer(args, options) {
    return this.exec([process.execPath, GAFFER, ...args], options);
  }

  async json(args, options) {
    const { stdout, stderr } = await this.gaffer([...args, '--json'], options);
    if (!stdout) throw new Error(`gaffer ${args.join(' ')} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  fill(folder = '.') {
    return this.sh(`! cat /dev/zero >> ${folder}/filler`);
  }

  makeRoom(folder = '.') {
    return this.sh(`rm ${folder}/filler`);
  }

  /** Holds for root too, as permissions would not. */
  makeReadOnly() {
    return this.sh('mount --bind -o ro home home');
  }

  makeWritable() {
    return this.sh('mount -o remount,bind,rw home');
  }

  async close() {
    await this.gaffer(['down']);
    this.holder.stdin.end();
    await this.holder;
  }
}
