import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { IDENTITY } from '../world/repo.js';

/** Each commit on main has the merge under way checked again, so a user who never paused would starve the board. */
const COMMITS_ON_MAIN = 6;

/** A person at work in the checkout, who takes no notice of Gaffer. A command that meets git's lock just fails. */
export class User {
  /** Every file that they wrote. No two have one name. */
  wrote = [];
  /** Every commit that git said it had made, with its branch. */
  commits = [];
  #branches = ['main'];

  constructor(repo, random) {
    Object.assign(this, { repo, random });
  }

  async work(signal) {
    const acts = [
      () => this.#commit(),
      () => this.#commit(),
      () => this.#git('switch', 'main'),
      () => this.#git('switch', 'main'),
      () => this.#git('switch', this.random.pick(this.#branches)),
      () => this.#branch(),
      () => this.#write().then(() => this.#git('stash', 'push')),
      () => this.#git('stash', 'pop'),
    ];
    while (!signal.aborted) {
      await this.random.pick(acts)();
      await sleep(200 + this.random.below(800));
    }
  }

  /** What git shows of their work, and of Gaffer's, once both are done. */
  async evidence() {
    const { repo, wrote, commits } = this;
    const lines = async (...args) => (await repo.git(...args)).split('\n').filter(Boolean);
    const moves = async (...refs) =>
      (await lines('log', '--walk-reflogs', '--format=%gD %ge %T', ...refs)).map((line) => {
        const [entry, by, tree] = line.split(' ');
        return { ref: entry.replace(/@\{.*/, ''), byUser: IDENTITY.includes(`user.email=${by}`), tree };
      });
    const refs = await lines('for-each-ref', '--format=%(refname)');
    const branches = {};
    for (const name of this.#branches) {
      branches[name] = { commits: await lines('rev-list', name), files: await repo.filesAt(name) };
    }
    const stashed = await Promise.all((await lines('stash', 'list', '--format=%H')).map((it) => repo.filesAt(it)));
    return {
      wrote,
      commits: await Promise.all(
        commits.map(async (it) => ({ ...it, changes: await lines('show', '--format=', '--name-only', it.commit) })),
      ),
      branches,
      uncommitted: [...stashed.flat(), ...wrote.filter((file) => existsSync(join(repo.dir, file)))],
      moves: await moves(...refs.filter((ref) => /^refs\/(stash|heads\/(?!gaffer\/))/.test(ref))),
      differing: (await lines('status', '--porcelain', '--no-renames')).map((line) => line.slice(3)),
      locks: ['index.lock', 'HEAD.lock', 'refs/heads/main.lock'].filter((it) => existsSync(join(repo.dir, '.git', it))),
    };
  }

  #git(...args) {
    return this.repo.world.exec('git', [...IDENTITY, '-c', 'core.abbrev=no', ...args], { cwd: this.repo.dir });
  }

  async #write() {
    const file = `user-${this.wrote.length}`;
    await this.repo.write({ [file]: file });
    this.wrote.push(file);
    await this.#git('add', file);
  }

  /** Commits whatever is staged, as people do. */
  async #commit() {
    const spent = this.commits.filter(({ branch }) => branch === 'main').length >= COMMITS_ON_MAIN;
    if (spent && (await this.#git('branch', '--show-current')).stdout === 'main') return;
    await this.#write();
    const [, branch, commit] = (await this.#git('commit', '--message', 'Mine')).stdout.match(/^\[(\S+) (\w+)\]/) ?? [];
    if (commit) this.commits.push({ branch, commit });
  }

  async #branch() {
    const name = `side-${this.wrote.length}`;
    if (!(await this.#git('switch', '--create', name)).failed) this.#branches.push(name);
  }
}
