// The repository that an agent or a check sees. It is written as plain files, and afterwards is its user's to change,
// so Gaffer runs no command in it that could start a program or write a file.

import { existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '../files/records.js';
import { linksIn, makeReadable, removeTree } from '../files/trees.js';
import { type Confinement, cryptKeysOf, withoutCredentials } from './confinement.js';
import { BYTES, type Env, Git } from './git.js';
import { configFile, quoted, setting, settingsOf } from './settings.js';

/** What a checkout needs of the user's git folder, besides objects and settings. */
const COPIED = ['shallow', 'info/attributes', 'info/exclude'];

/** Refs, and the traces of a command that was cut short. Reflogs, settings and hooks stay from round to round. */
const STATE = /^(refs|packed-refs|index|rebase-.*|sequencer|commondir|[A-Z_]+|.*\.lock)$/;

const FOR_GOOD = { recursive: true, force: true };

/** Whoever had the repository may have put a pipe where git expects a file. */
export const PATIENCE = { timeoutMs: 60_000 };

/** Git for reading a repository whose configuration is not to be trusted. With no protocol, it can start no fetch. */
export const untrustedGit = (gitDir: string, env: Env): Git =>
  new Git('/', { ...env, GIT_DIR: gitDir, GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' });

/** Commits by the names of their refs. */
export type Refs = Map<string, string>;

export async function refsOf(git: Git, ...kinds: string[]): Promise<Refs> {
  const args = ['for-each-ref', '--format=%(refname) %(objectname)', ...kinds.map((kind) => `refs/${kind}`)];
  const lines = (await git.text(args, { ...BYTES, ...PATIENCE })).split('\n').filter(Boolean);
  return new Map(lines.map((line) => line.split(' ') as [string, string]));
}

export interface Position {
  commit: string;
  /** Without one, HEAD is detached. */
  branch?: string;
  refs: Refs;
}

/** A repository that borrows the user's objects, and shares nothing else with theirs. */
export class PrivateRepository {
  constructor(
    private readonly user: { git: Git; commonDir: string },
    readonly dir: string,
    private readonly confinement?: Confinement,
  ) {}

  get exists(): boolean {
    return lstatSync(this.dir, { throwIfNoEntry: false })?.isDirectory() === true && existsSync(this.path('objects'));
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  async create(position: Position): Promise<void> {
    const { git, commonDir } = this.user;
    const [users, keys] = await Promise.all([settingsOf(git), this.#cryptKeys(), removeTree(this.dir)]);
    const settings = configFile(this.confinement ? withoutCredentials(users) : users);
    const sha256 = position.commit.length > 40;
    const format = setting('core.repositoryformatversion', sha256 ? '1' : '0');
    for (const folder of ['objects/info', 'objects/pack', 'hooks', 'info']) {
      mkdirSync(this.path(folder), { recursive: true });
    }
    writeFileSync(
      this.path('config'),
      format + (sha256 ? setting('extensions.objectformat', 'sha256') : '') + settings,
    );
    writeFileSync(this.path('objects/info/alternates'), `${alternate(commonDir)}\n`);
    await Promise.all(
      [...COPIED, ...keys]
        .filter((path) => existsSync(join(commonDir, path)))
        .map((path) => cp(join(commonDir, path), this.path(path), { recursive: true, dereference: true })),
    );
    await this.moveTo(position);
  }

  /** Sets all refs anew. Each entry is removed before it is written, so that no link leads a write elsewhere. */
  async moveTo({ commit, branch, refs }: Position): Promise<void> {
    const stale = namesIn(this.dir).filter((name) => STATE.test(name));
    await Promise.all(stale.map((name) => rm(this.path(name), FOR_GOOD)));
    const all = branch ? new Map(refs).set(`refs/heads/${branch}`, commit) : refs;
    mkdirSync(this.path('refs/heads'), { recursive: true });
    mkdirSync(this.path('refs/tags'));
    writeFileSync(this.path('packed-refs'), [...all].map(([name, id]) => `${id} ${name}\n`).join(''), BYTES);
    writeFileSync(this.path('HEAD'), `${branch ? `ref: refs/heads/${branch}` : commit}\n`);
  }

  /** Takes away what would lead git to another repository of the user's, which the sandbox could not read itself. */
  async cutOff(): Promise<void> {
    if (!this.confinement || !existsSync(this.dir)) return;
    await makeReadable(this.dir);
    for (const path of [...(await linksIn(this.dir)), this.path('commondir')]) await rm(path, FOR_GOOD);
    if (!lstatSync(this.path('objects'), { throwIfNoEntry: false })?.isDirectory()) return;
    await rm(this.path('objects/info'), FOR_GOOD);
    mkdirSync(this.path('objects/info'));
    writeFileSync(this.path('objects/info/alternates'), `${alternate(this.user.commonDir)}\n`);
  }

  /** The branches and the stash that were made here. */
  ownRefs(): Promise<Refs> {
    return refsOf(untrustedGit(this.dir, this.user.git.env), 'heads', 'stash').catch(() => new Map());
  }

  async #cryptKeys(): Promise<string[]> {
    const { git, commonDir } = this.user;
    if (!existsSync(join(commonDir, 'git-crypt'))) return [];
    return this.confinement ? cryptKeysOf(git, this.confinement.base) : ['git-crypt'];
  }
}

/** Git LFS borrows the user's large files through the same line, and knows no quotes. */
export function alternate(commonDir: string): string {
  const objects = join(commonDir, 'objects');
  return objects.includes('\n') ? quoted(objects) : objects;
}
