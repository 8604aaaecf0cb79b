// Keeps one launch from filling a disk that the worker and all other runs need too.
import { lstatSync, readdirSync, rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

const MIB = 2 ** 20;

/** What is kept free: this much, or a tenth of a small disk. */
const RESERVE = 512 * MIB;

/** A file below this size may be someone's work, and is never deleted. */
const BULKY = 4 * MIB;

/** Walking a launch's folders is dear, and another program may keep the disk full for hours. */
const WALK_EVERY_MS = 5000;

interface Written {
  path: string;
  bytes: number;
  isNew: boolean;
}

export class DiskGuard {
  readonly #startedAt = Date.now();
  readonly #atStart: number;
  readonly #reserve: number;
  #last: { at: number; free: number };
  #walkedAt = 0;

  /** `folders` are the launch's own. The first decides which disk is meant. */
  constructor(private readonly folders: string[]) {
    const { free, size } = this.#measure();
    this.#atStart = free;
    this.#reserve = Math.min(RESERVE, size / 10);
    this.#last = { at: Date.now(), free };
  }

  /** How long the disk can go unwatched, at the rate at which it has been filling. */
  get safeMs(): number {
    const [before, now] = [this.#last, { at: Date.now(), free: this.#measure().free }];
    this.#last = now;
    const rate = (before.free - now.free) / Math.max(1, now.at - before.at);
    return rate > 0 && now.free > this.#reserve ? (now.free - this.#reserve) / rate / 2 : Number.POSITIVE_INFINITY;
  }

  /** Whether the disk is nearly full, and this launch has written more than is left and a good part of what is gone. */
  isFilled({ isLastLook = false } = {}): boolean {
    const { free } = this.#measure();
    if (free >= this.#reserve || free >= this.#atStart) return false;
    if (!isLastLook && Date.now() - this.#walkedAt < WALK_EVERY_MS) return false;
    const written = this.#written().reduce((sum, { bytes }) => sum + bytes, 0);
    this.#walkedAt = Date.now();
    return written > Math.max(free, BULKY, (this.#atStart - free) / 3);
  }

  /** Deletes the largest files that the launch made, until there is room again. Only once its processes are gone. */
  makeRoom(): string[] {
    const bulky = this.#written().filter(({ bytes, isNew }) => isNew && bytes >= BULKY);
    const removed: string[] = [];
    for (const { path } of bulky.sort((a, b) => b.bytes - a.bytes)) {
      if (this.#measure().free >= 2 * this.#reserve) break;
      if (orElse(false, () => rmSync(path) ?? true)) removed.push(path);
    }
    return removed;
  }

  #measure(): { free: number; size: number } {
    return orElse({ free: Number.POSITIVE_INFINITY, size: 0 }, () => {
      const { bavail, blocks, bsize } = statfsSync(this.folders[0] as string);
      return { free: bavail * bsize, size: blocks * bsize };
    });
  }

  #written(): Written[] {
    const disk = orElse(undefined, () => lstatSync(this.folders[0] as string).dev);
    const walk = (path: string): Written[] =>
      orElse([], () => {
        const stats = lstatSync(path);
        if (stats.dev !== disk) return [];
        if (stats.isDirectory()) return readdirSync(path).flatMap((name) => walk(join(path, name)));
        // A file with another link, as in pnpm's store, took no room here.
        if (stats.ctimeMs < this.#startedAt || stats.nlink > 1) return [];
        return [{ path, bytes: stats.blocks * 512, isNew: !stats.birthtimeMs || stats.birthtimeMs >= this.#startedAt }];
      });
    return this.folders.flatMap(walk);
  }
}

/** The launch may remove or lock its files at any moment. */
function orElse<T>(fallback: T, look: () => T): T {
  try {
    return look();
  } catch {
    return fallback;
  }
}
