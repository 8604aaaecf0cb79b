import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifPresent, namesIn, readRecord } from '../files/records.js';
import { relocate } from '../files/relocate.js';
import { copyTree, removeTree } from '../files/trees.js';
import { self } from '../process/identity.js';
import { withLock } from '../process/lock.js';
import type { Home } from './home.js';
import { digest } from './home.js';

/** What a set-up fetches may change without any of its inputs, so its result serves for a night and no longer. */
const KEPT_MS = 24 * 3_600_000;
const MOST_KEPT = 8;

export interface SetUpResult {
  /** The worktree in which it ran. */
  madeIn: string;
  /** What it made there. Null if that is not all that it did, so that it must be run each time. */
  paths: string[] | null;
}

/** The files that one set-up made, as they were when it ended. Nothing ever runs in this copy. */
export class KeptSetUp {
  readonly #dir: string;

  constructor(
    private readonly home: Home,
    private readonly key: string,
  ) {
    // The copy is not flushed, so it is not trusted after a restart of the machine.
    this.#dir = home.path('set-ups', digest(key, self().boot));
  }

  read(): SetUpResult | undefined {
    return isFresh(this.#dir) ? readRecord(join(this.#dir, 'result.json')) : undefined;
  }

  /** So that runs which start together wait for one set-up. */
  locked<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return withLock(this.home.path('locks', 'set-ups', this.key), work, { signal });
  }

  /** `assertWhole` throws if the worktree may have been touched while it was copied. The caller holds the lock. */
  async keep(result: SetUpResult, assertWhole: () => void): Promise<void> {
    const draft = `${this.#dir}.${randomUUID()}`;
    try {
      await mkdir(join(draft, 'files'), { recursive: true });
      for (const path of result.paths ?? []) {
        await mkdir(dirname(join(draft, 'files', path)), { recursive: true });
        await copyTree(join(result.madeIn, path), join(draft, 'files', path));
      }
      await writeFile(join(draft, 'result.json'), JSON.stringify(result));
      assertWhole();
      await dropSetUps(this.home, Date.now() - KEPT_MS, MOST_KEPT);
      await rename(draft, this.#dir);
    } finally {
      await removeTree(draft);
    }
  }

  /** Makes `folder` a copy of the files, with the paths inside them as they must be in `worktree`. */
  async copyTo(folder: string, worktree: string): Promise<void> {
    const { madeIn } = this.read() as SetUpResult;
    const draft = `${folder}.${randomUUID()}`;
    await mkdir(dirname(folder), { recursive: true });
    await copyTree(join(this.#dir, 'files'), draft);
    if (this.read()?.madeIn !== madeIn) throw new Error('The kept set-up was removed while it was copied.');
    await relocate(draft, madeIn, worktree);
    await rename(draft, folder);
  }
}

const madeAt = (dir: string): number => ifPresent(() => statSync(dir).mtimeMs) ?? 0;
const isFresh = (dir: string): boolean => Date.now() - madeAt(dir) < KEPT_MS;

/** Removes the results from before `cutOff` or the end of their day, and all but the `most` latest. */
export async function dropSetUps(home: Home, cutOff: number, most = MOST_KEPT): Promise<void> {
  const dirs = namesIn(home.path('set-ups')).map((name) => home.path('set-ups', name));
  for (const [index, dir] of dirs.sort((a, b) => madeAt(b) - madeAt(a)).entries()) {
    if (index < most && isFresh(dir) && madeAt(dir) > cutOff) continue;
    // Moved away first, so that whoever is copying it finds all of it gone.
    const doomed = home.path('set-ups', randomUUID());
    await rename(dir, doomed).then(
      () => removeTree(doomed),
      () => {},
    );
  }
}
