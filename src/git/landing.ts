import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, messageOf } from '../domain/errors.js';
import { ifPresent, readRecord, replaceFile } from '../files/records.js';
import { withLock } from '../process/lock.js';
import { checkoutsOf, gitDirsOf, isBeingRebased } from './checkouts.js';
import { type Env, Git } from './git.js';
import { type InTheWay, LockedCheckout, type Move } from './locked-checkout.js';
import { gitOf } from './repository.js';

/** `overtaken`: the branch was no longer where the move was to begin. */
export type BranchMove =
  { result: 'moved' } | { result: 'overtaken' } | { result: 'refused'; why: string; files?: string[] };

export interface Landing extends Move {
  ref: string;
}

/** Written before each step, for whoever comes after a crash. `writing` is set once files may have changed. */
interface Journal extends Landing {
  checkout?: string;
  writing?: boolean;
}

/** How long a `git switch` that is under way gets to finish. */
const SWITCH_MS = 10_000;

/** Moves the branches of one repository, one at a time, and the files of a checkout with them. */
export class Lander {
  readonly #git: Git;
  readonly #journal: string;

  constructor(
    private readonly commonDir: string,
    private readonly env: Env,
    /** The checkout that the run was started in. */
    private readonly startedIn = commonDir,
  ) {
    this.#git = gitOf({ commonDir }, env);
    // In the repository, so that any run's landing finds what another's left.
    this.#journal = join(commonDir, 'gaffer', 'landing.json');
  }

  /** True while a landing is under way, and after one was cut off. */
  get isUnfinished(): boolean {
    return existsSync(this.#journal);
  }

  /** Finishes or undoes a landing that was cut off, and then makes this one, if one is given. */
  land(landing?: Landing): Promise<BranchMove | undefined> {
    return withLock(join(this.commonDir, 'gaffer', 'turn'), async () => {
      await this.#mend();
      if (!landing) return undefined;
      const move = await this.#move(landing).catch(async (error) => {
        await this.#mend();
        throw error;
      });
      await rm(this.#journal, { force: true });
      return move;
    });
  }

  async #move(landing: Landing): Promise<BranchMove> {
    const { ref, from } = landing;
    if ((await this.#git.resolve(ref))[0] !== from) return { result: 'overtaken' };
    if (isBeingRebased(this.commonDir, ref)) return { result: 'refused', why: 'it is being rebased.' };
    const [dir] = await this.#checkoutsOf(ref);
    await this.#note({ ...landing, checkout: dir });
    let moved: boolean;
    try {
      moved = (dir ? await this.#moveWithFiles(dir, landing) : undefined) ?? (await this.#setRef(this.#git, landing));
    } catch (error) {
      if (!dir || codeOf(error) !== 'git_failed') throw error;
      if (readRecord<Journal>(this.#journal)?.writing) await this.#mend();
      if (await this.#git.contains(ref, landing.to)) return { result: 'moved' };
      if ((await this.#git.resolve(ref))[0] !== from) return { result: 'overtaken' };
      const words = messageOf(error).replace(/^git [\w-]+ failed: (error: |fatal: )?/, '');
      return { result: 'refused', why: `it is checked out in ${dir}. ${words}`, files: (error as InTheWay).files };
    }
    if (moved) await this.#catchUp(landing);
    return { result: moved ? 'moved' : 'overtaken' };
  }

  async #checkoutsOf(ref: string): Promise<string[]> {
    const dirs = (await checkoutsOf(this.#git, ref)).filter((path) => existsSync(path));
    return Promise.all(dirs.map((dir) => (dir === this.commonDir ? this.#mainCheckout() : dir)));
  }

  /** Git lists a submodule, or a checkout whose git folder lies elsewhere, by that folder and not by its files. */
  async #mainCheckout(): Promise<string> {
    for (const dir of [this.commonDir, this.startedIn].filter((path) => existsSync(path))) {
      const places = ['rev-parse', '--show-toplevel', '--absolute-git-dir'];
      const [top = '', gitDir] = (await new Git(dir, this.env).text(places, { answers: [128] })).split('\n');
      if (gitDir === this.commonDir) return top;
    }
    return this.commonDir;
  }

  /** Files first, so that the branch never points at what they could not become. Undefined if the user has left it. */
  #moveWithFiles(dir: string, landing: Landing): Promise<boolean | undefined> {
    return LockedCheckout.hold(dir, this.env, async (checkout) => {
      if (!(await checkout.isOn(landing.ref))) return undefined;
      await checkout.assertClear(landing);
      await this.#note({ ...landing, checkout: dir, writing: true });
      await checkout.moveFiles(landing).catch(async (error) => {
        await checkout.undo(landing);
        throw error;
      });
      const moved = await this.#setRef(checkout.git, landing);
      // `git switch --create` and `git reset --soft` need no lock on the index. The files belong to where HEAD is now.
      await ((await checkout.git.contains('HEAD', landing.to)) ? checkout.publish() : checkout.undo(landing));
      await this.#note(landing);
      return moved;
    });
  }

  async #setRef(git: Git, { ref, from, to }: Landing): Promise<boolean> {
    try {
      await git.run(['update-ref', '--no-deref', '-m', 'gaffer: deliver', ref, to, from]);
      return true;
    } catch (error) {
      if (codeOf(error) === 'git_failed' && (await git.resolve(ref))[0] !== from) return false;
      throw error;
    }
  }

  /** The user may have switched to the branch just as it moved, and got the files that it had before. */
  async #catchUp(landing: Landing): Promise<void> {
    const isSwitching = () => gitDirsOf(this.commonDir).some((dir) => existsSync(join(dir, 'index.lock')));
    for (const giveUpAt = Date.now() + SWITCH_MS; isSwitching() && Date.now() < giveUpAt; ) await sleep(50);
    for (const dir of await this.#checkoutsOf(landing.ref)) {
      const behind = new Git(dir, this.env);
      if (await behind.holds(['diff-index', '--cached', '--quiet', 'HEAD'])) continue;
      await this.#note({ ...landing, checkout: dir });
      await this.#bringAlong(dir, landing);
    }
  }

  /** Makes a checkout's files agree with its HEAD as to this change, wherever they were left. */
  async #bringAlong(dir: string, journal: Journal): Promise<void> {
    await LockedCheckout.hold(dir, this.env, async (checkout) => {
      if (journal.writing) await checkout.undo(journal);
      if ((await checkout.git.resolve('HEAD'))[0] !== journal.to) return;
      const isClear = await checkout.assertClear(journal).then(
        () => true,
        () => false,
      );
      await this.#note({ ...journal, checkout: dir, writing: isClear });
      // Where the user's edits are in the way they stay, as edits on top of the change.
      if (isClear) await checkout.moveFiles(journal);
      else await checkout.git.run(['read-tree', '-m', '-i', journal.from, journal.to], { answers: [128] });
      await checkout.publish();
    });
  }

  async #mend(): Promise<void> {
    const journal = readRecord<Journal>(this.#journal);
    if (!journal) return;
    await this.#freeRef(journal);
    if (journal.checkout && existsSync(journal.checkout)) await this.#bringAlong(journal.checkout, journal);
    // A landing that had done with a checkout may not have come to giving its lock back.
    for (const gitDir of gitDirsOf(this.commonDir)) await LockedCheckout.free(gitDir);
    if (await this.#git.contains(journal.ref, journal.to)) await this.#catchUp(journal);
    await rm(this.#journal);
  }

  /** Removes the locks of an `update-ref` that was killed. A live git holds them for a moment only. */
  async #freeRef({ ref, to }: Landing): Promise<void> {
    const heads = gitDirsOf(this.commonDir).map((dir) => join(dir, 'HEAD.lock'));
    const locks = [join(this.commonDir, `${ref}.lock`), join(this.commonDir, 'reftable/tables.list.lock'), ...heads];
    const ours = () =>
      locks.filter((lock) => ['', to].includes(ifPresent(() => readFileSync(lock, 'utf8').trim()) ?? '-'));
    const found = ours();
    if (found.length === 0) return;
    await sleep(1000);
    for (const lock of ours()) if (found.includes(lock)) await rm(lock, { force: true });
  }

  #note(journal: Journal): Promise<void> {
    return replaceFile(this.#journal, JSON.stringify(journal));
  }
}
