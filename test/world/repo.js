import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'smol-toml';

export const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

/** A user's checkout. */
export class Repo {
  constructor(world, dir) {
    this.world = world;
    this.dir = dir;
  }

  /** For Gaffer to pick the checks or the reviewers, give that key as undefined. */
  static async create(world, dir, { files = { 'README.md': 'A sample.\n' }, config }) {
    const repo = new Repo(world, dir);
    await mkdir(dir, { recursive: true });
    await repo.git('init', '--initial-branch=main');
    await repo.commit(
      { ...files, ...(config && { 'gaffer.toml': stringify({ checks: [], reviewers: [], ...config }) }) },
      'Start',
    );
    return repo;
  }

  /** Answers with git's output, and throws if it fails. */
  async git(...args) {
    return (await this.world.exec('git', [...IDENTITY, ...args], { cwd: this.dir, reject: true })).stdout;
  }

  async write(files) {
    for (const [path, content] of Object.entries(files)) {
      await mkdir(dirname(join(this.dir, path)), { recursive: true });
      await writeFile(join(this.dir, path), content);
    }
  }

  async commit(files, message = 'Change') {
    await this.write(files);
    await this.git('add', '--all');
    await this.git('commit', '--allow-empty', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }

  async filesAt(ref) {
    return (await this.git('ls-tree', '-r', '-z', '--name-only', ref)).split('\0').filter(Boolean);
  }

  /** Starts a run through the client API. */
  start({ task, ...options } = {}) {
    return this.world.client.start({
      repo: this.dir,
      task: { id: 'T-1', prompt: 'Do the task.', ...task },
      ...options,
    });
  }

  async run(options) {
    return (await this.start(options)).result();
  }

  gaffer(...args) {
    return this.world.gaffer(args, { cwd: this.dir });
  }

  json(...args) {
    return this.world.json(args, { cwd: this.dir });
  }
}
