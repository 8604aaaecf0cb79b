import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { copyFile, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isReachedDirectly } from '../files/plain.js';
import { replaceFile } from '../files/records.js';
import { removeTree } from '../files/trees.js';
import { type Confinement, filtersOutside, lfsSettingsOf, withoutRelativeSearch } from './confinement.js';
import { BYTES, Git, naming, onDisk } from './git.js';
import { type Position, PrivateRepository, type Refs, refsOf } from './private-repository.js';
import { configFile, settingsOf } from './settings.js';
import { submodulesOf, updateSubmodules } from './submodules.js';

/** Files that tell an agent how to behave. A coder could write one to sway whoever looks at its work. */
const INSTRUCTIONS = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md'].map((name) => `**/${name}`);

/** The user's settings for their own checkout, under which git could miss a file here. */
const EVERY_FILE = [
  'core.sparseCheckout=false',
  'index.sparse=false',
  'core.ignoreStat=false',
  'core.untrackedCache=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'submodule.recurse=false',
];

export interface WorktreePlaces {
  dir: string;
  /** Where Gaffer keeps its own index of the files, out of their user's reach. */
  index: string;
  /** The private repository. By default it lies beside the files, so that its commits outlive them. */
  gitDir?: string;
}

/**
 * A folder of files with two views. Whoever works in it sees a private repository. Gaffer sees it through the user's
 * repository and an index of its own, so nothing done to the private one changes what Gaffer finds, or runs a program.
 */
export class Worktree {
  readonly dir: string;
  readonly index: string;
  readonly git: Git;
  readonly private: PrivateRepository;

  constructor(
    readonly repo: Git,
    readonly commonDir: string,
    { dir, index, gitDir = `${dir}.git` }: WorktreePlaces,
    readonly confinement?: Confinement,
  ) {
    this.dir = dir;
    this.index = index;
    const env = { ...withoutRelativeSearch(repo.env), GIT_DIR: commonDir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index };
    this.git = confinement
      ? new Git(dir, { ...env, GAFFER_CHECKOUT: confinement.checkout, GAFFER_LFS: `${index}.lfs` }, [
          ...EVERY_FILE,
          `include.path=${this.#filters}`,
        ])
      : new Git(dir, env, EVERY_FILE);
    this.private = new PrivateRepository({ git: repo, commonDir }, gitDir, confinement);
  }

  get exists(): boolean {
    return existsSync(this.dir);
  }

  get #filters(): string {
    return `${this.index}.filters`;
  }

  /** Where git keeps a linked worktree of this name, as version 0.1 made them. */
  get linkedDir(): string {
    return join(this.commonDir, 'worktrees', basename(this.dir));
  }

  /** The git folder of whoever works here. */
  get gitDir(): string {
    return !this.private.exists && existsSync(this.linkedDir) ? this.linkedDir : this.private.dir;
  }

  /** The user's branches, tags and remote-tracking branches, as they are now. */
  usersRefs() {
    return refsOf(this.repo, 'heads', 'tags', 'remotes');
  }

  /** Makes the worktree afresh, on a branch that begins at `commit`. */
  async createOn(branch: string, commit: string): Promise<void> {
    await this.remove();
    const [refs] = await Promise.all([this.usersRefs(), this.#fill(commit), settingsOf(this.repo)]);
    await this.#renew({ commit, branch, refs });
    await updateSubmodules(this);
  }

  /** The same, with none of the user's refs, and so with no sight of any coder's branch. */
  async createAlone(commit: string): Promise<void> {
    await this.remove();
    await this.#fill(commit);
    await this.#renew({ commit, refs: new Map() });
    await updateSubmodules(this);
  }

  /** Leaves nothing in the worktree but `commit`, without the instruction files, and the paths in `keep`. */
  async resetTo(commit: string, keep: string[]): Promise<void> {
    await this.clear(keep);
    await this.show(commit);
    await updateSubmodules(this);
  }

  /** Removes all but the tracked files and the paths in `keep`. */
  async clear(keep: string[]): Promise<void> {
    if (!this.exists || !existsSync(this.index)) return this.remove();
    this.unlock();
    const submodules = (await submodulesOf(this.git)).filter((path) => isReachedDirectly(this.dir, path));
    await removeTree(...submodules.map((path) => join(this.dir, path)));
    await this.git.run(['clean', '-qffdx', ...keep.map((path) => `--exclude=/${path.replace(/^\.\//, '')}`)]);
  }

  /** Checks a commit out for someone who is to judge it: without the instruction files, which git is told not to miss. */
  async show(commit: string, only?: Refs): Promise<void> {
    const [refs] = await Promise.all([only ?? this.usersRefs(), this.#fill(commit), settingsOf(this.repo)]);
    const env = { GIT_LITERAL_PATHSPECS: '0', GIT_GLOB_PATHSPECS: '1' };
    const files = await this.git.list(['ls-files', '-z', '--', ...INSTRUCTIONS], { ...BYTES, env });
    await Promise.all(files.map((file) => rm(onDisk(this.dir, file), { recursive: true, force: true })));
    if (files.length > 0) await this.git.run(['update-index', '--skip-worktree', '-z', '--stdin'], naming(files));
    await this.#renew({ commit, refs });
  }

  /** Leads git from the files to the private repository, and gives that an index. */
  async attach(index = this.index): Promise<void> {
    const pointer = join(this.dir, '.git');
    if (pointer !== this.private.dir) {
      await rm(pointer, { recursive: true, force: true });
      writeFileSync(pointer, `gitdir: ${this.private.dir}\n`);
    }
    await copyIndex(index, this.private.path('index'));
  }

  /** Gives `work` a git with a copy of Gaffer's index, or with an empty one. */
  async withScratchIndex<T>(work: (git: Git, index: string) => Promise<T>): Promise<T> {
    const index = `${this.index}.${randomUUID()}`;
    mkdirSync(dirname(index), { recursive: true });
    try {
      if (existsSync(this.index)) await copyIndex(this.index, index);
      return await work(this.git.with({ GIT_INDEX_FILE: index }), index);
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** Clears the lock that a killed git left on Gaffer's index. Only for the holder of the run's lock. */
  unlock(): void {
    mkdirSync(dirname(this.index), { recursive: true });
    rmSync(`${this.index}.lock`, { force: true });
  }

  /** Not `git worktree prune`, which would also forget the user's own worktrees on a drive that is not mounted. */
  remove(): Promise<void> {
    return removeTree(this.index, this.dir, this.private.dir, this.linkedDir);
  }

  async #fill(commit: string): Promise<void> {
    this.unlock();
    mkdirSync(this.dir, { recursive: true });
    if (this.confinement) {
      const { repo, confinement } = this;
      const lfs = `${this.index}.lfs/.lfsconfig`;
      await Promise.all([
        existsSync(lfs) || lfsSettingsOf(repo, confinement.base).then((text) => replaceFile(lfs, text)),
        settingsOf(repo).then((settings) => replaceFile(this.#filters, configFile(filtersOutside(settings)))),
      ]);
    }
    await this.git.run(['read-tree', '--reset', '-u', commit]);
  }

  async #renew(position: Position): Promise<void> {
    await this.private.create(position);
    await this.attach();
  }
}

/** Git trusts a file's size and time only if the index is younger than the file, so the copy must be no younger. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const { mtimeMs } = statSync(from);
  rmSync(to, { force: true });
  await copyFile(from, to);
  utimesSync(to, new Date(), Math.floor(mtimeMs / 1000));
}
