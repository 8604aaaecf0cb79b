import { existsSync, lstatSync, readFileSync, rmdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GafferError } from '../domain/errors.js';
import { createFile, ifPresent } from '../files/records.js';
import { asText, BYTES, type Env, Git, naming, onDisk } from './git.js';
import { entriesOf, type IndexChange, namesOf } from './index-changes.js';
import { copyIndex } from './worktree.js';

/** The content of an `index.lock` that a landing took. Only one landing runs at a time, so the next finds it stale. */
const OURS = 'Gaffer is landing a change here. If it was cut off, "gaffer up" finishes or undoes that.\n';

const DRAFT = 'gaffer-index';
const WAIT_MS = 60_000;

export interface Move {
  from: string;
  to: string;
}

/** One of the user's checkouts, under git's own lock on its index. Git works on a draft of that until `publish`. */
export class LockedCheckout {
  readonly git: Git;
  readonly #draft: string;

  private constructor(
    readonly dir: string,
    readonly gitDir: string,
    env: Env,
  ) {
    this.#draft = join(gitDir, DRAFT);
    this.git = new Git(dir, { ...env, GIT_INDEX_FILE: this.#draft }, ['submodule.recurse=false']);
  }

  static async hold<T>(dir: string, env: Env, work: (checkout: LockedCheckout) => Promise<T>): Promise<T> {
    const gitDir = await new Git(dir, env).text(['rev-parse', '--absolute-git-dir']);
    const lock = join(gitDir, 'index.lock');
    const checkout = new LockedCheckout(dir, gitDir, env);
    await take(lock);
    try {
      await checkout.#discardDraft();
      return await work(checkout);
    } finally {
      await LockedCheckout.free(gitDir);
    }
  }

  /** Gives back the lock that this landing or an earlier one took, if there is one. */
  static async free(gitDir: string): Promise<void> {
    await rm(join(gitDir, DRAFT), { force: true });
    const lock = join(gitDir, 'index.lock');
    if (isOurs(lock)) await rm(lock);
  }

  async isOn(ref: string): Promise<boolean> {
    return (await this.git.text(['symbolic-ref', '-q', 'HEAD'], { answers: [1] })) === ref;
  }

  /** Throws git's reason if the move would overwrite anything of the user's. Changes no file. */
  async assertClear({ from, to }: Move): Promise<void> {
    const busy = ['MERGE_HEAD', 'CHERRY_PICK_HEAD'].find((name) => existsSync(join(this.gitDir, name)));
    if (busy) throw new GafferError('git_failed', `A merge or cherry-pick is under way there (${busy} exists).`);
    await this.git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { answers: [1] });
    const [changes, staged, edited] = await Promise.all([
      entriesOf(this.git, ['diff-tree', '-r', from, to]),
      this.#unlike(to),
      entriesOf(this.git, ['diff-files', '--diff-filter=d']),
    ]);
    const [dirty, tracked] = [new Set(namesOf(edited)), new Set(namesOf(changes))];
    // Git would overwrite an ignored file without a word.
    const inTheWay = changes.filter(({ name, status, after }) => {
      if (!staged.has(name) || after.mode === '160000') return false;
      return status === 'A' ? this.#isOccupied(name, tracked) : dirty.has(name);
    });
    if (inTheWay.length > 0) throw new InTheWay(inTheWay.map(({ name }) => asText(name)));
    await this.git.run(['read-tree', '-m', '-u', '--dry-run', from, to]);
  }

  async moveFiles({ from, to }: Move): Promise<void> {
    await this.git.run(['read-tree', '-m', '-u', from, to]);
  }

  async publish(): Promise<void> {
    await rename(this.#draft, join(this.gitDir, 'index'));
    await this.#discardDraft();
  }

  /** Takes back as much of a move as was written. What the user has done to a file since then stays. */
  async undo({ from, to }: Move): Promise<void> {
    await this.#discardDraft();
    const unlike = await this.#unlike(to);
    const changes = (await entriesOf(this.git, ['diff-tree', '-r', from, to])).filter(
      ({ name, before, after }) => unlike.has(name) && before.mode !== '160000' && after.mode !== '160000',
    );
    if (changes.length === 0) return;
    const asBefore = await this.#unedited();
    await this.git.run(['read-tree', to]);
    const asAfter = await this.#unedited();
    await this.#discardDraft();

    const touched = changes.filter(({ name }) => !asBefore.has(name));
    for (const entry of touched) {
      if (asAfter.has(entry.name) || (await this.#isCutShort(entry, to))) await this.#remove(entry.name);
    }
    const entries = await this.git.list(['ls-files', '-z', '-t'], BYTES);
    const tracked = new Set(entries.filter((entry) => entry.startsWith('H ')).map((entry) => entry.slice(2)));
    const missing = namesOf(touched).filter((name) => tracked.has(name) && !this.#stat(name));
    await this.git.run(['checkout-index', '-u', '-z', '--stdin'], naming(missing));
    await this.publish();
  }

  async #discardDraft(): Promise<void> {
    await rm(`${this.#draft}.lock`, { force: true });
    await copyIndex(join(this.gitDir, 'index'), this.#draft);
  }

  /** The paths at which the index differs from a commit. */
  async #unlike(commit: string): Promise<Set<string>> {
    return new Set(namesOf(await entriesOf(this.git, ['diff-index', '--cached', commit])));
  }

  /** The files that are as the index has them. */
  async #unedited(): Promise<Set<string>> {
    const edited = new Set(await this.git.list(['ls-files', '-z', '--modified'], BYTES));
    return new Set((await this.git.list(['ls-files', '-z'], BYTES)).filter((name) => !edited.has(name)));
  }

  /** A file that was being written when the move was cut off holds the beginning of its new content. */
  async #isCutShort({ name, status }: IndexChange, to: string): Promise<boolean> {
    const stats = this.#stat(name);
    if (status === 'D' || !stats?.isFile()) return false;
    const written = readFileSync(onDisk(this.dir, name), 'latin1');
    return (
      !written ||
      (await this.git.run(['cat-file', '--filters', `${to}:${asText(name)}`], BYTES)).stdout.startsWith(written)
    );
  }

  /** Whether something that the move does not itself remove lies at a path, or where one of its folders must go. */
  #isOccupied(name: string, moved: Set<string>): boolean {
    if (this.#stat(name)?.isDirectory() === false) return true;
    for (let folder = dirname(name); folder !== '.'; folder = dirname(folder)) {
      if (this.#stat(folder)?.isDirectory() === false) return !moved.has(folder);
    }
    return false;
  }

  #stat(name: string) {
    try {
      return lstatSync(onDisk(this.dir, name));
    } catch {
      return undefined;
    }
  }

  async #remove(name: string): Promise<void> {
    await rm(onDisk(this.dir, name), { force: true });
    try {
      for (let folder = dirname(name); folder !== '.'; folder = dirname(folder)) rmdirSync(onDisk(this.dir, folder));
    } catch {
      // The first folder that holds more stays.
    }
  }
}

const isOurs = (lock: string): boolean => ifPresent(() => readFileSync(lock, 'utf8')) === OURS;

/** The lock appears with its content. An empty one, left by a kill, could not be told from another git's. */
async function take(lock: string): Promise<void> {
  for (const giveUpAt = Date.now() + WAIT_MS; !isOurs(lock); await sleep(50)) {
    if (!existsSync(lock) && (await createFile(lock, OURS))) return;
    if (Date.now() > giveUpAt) throw new GafferError('git_failed', `Another git has held ${lock} for a minute.`);
  }
}

export class InTheWay extends GafferError {
  constructor(readonly files: string[]) {
    const list = files.map((file) => `\t${file}\n`).join('');
    super('git_failed', `Your changes to these files would be overwritten:\n${list}Commit, stash or move them.`);
  }
}
