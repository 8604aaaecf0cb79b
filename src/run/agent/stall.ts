import { statSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** Looks come at least once a second. A gap this long means that the machine slept. */
const ASLEEP_MS = 10_000;

interface Watched {
  stallMs: number;
  /** The files that the coder's output goes to. */
  outputs: string[];
  /** Where its work goes. Ignored files count: a build is work too. */
  folders: string[];
}

/** Notices a coder with no output, no open tool call and no change in its worktree. */
export class StallWatch {
  #lookedAt: number;
  #activeAt: number;
  #output = '';

  constructor(
    private readonly watched: Watched,
    private readonly now = Date.now,
  ) {
    this.#lookedAt = now();
    this.#activeAt = now();
  }

  async isStalled(openTools: number): Promise<boolean> {
    const { stallMs, outputs, folders } = this.watched;
    const now = this.now();
    const output = outputs.map((file) => statSync(file, { throwIfNoEntry: false })?.size).join();
    // After a sleep the count starts again, since the coder's connections need time to recover.
    const slept = now - this.#lookedAt > Math.min(stallMs / 2, ASLEEP_MS);
    if (slept || openTools > 0 || output !== this.#output) this.#activeAt = now;
    this.#output = output;

    // The worktree is costly to look at, so that waits until all else says stall.
    if (now - this.#activeAt >= stallMs) {
      for (const folder of folders) this.#activeAt = Math.max(this.#activeAt, await lastChangeIn(folder));
    }
    this.#lookedAt = this.now();
    return now - this.#activeAt >= stallMs;
  }
}

/** What cannot be read is passed over: the coder is free to remove files meanwhile, and that changes their folder. */
async function lastChangeIn(folder: string): Promise<number> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => join(folder, name));
  const stats = await Promise.all([folder, ...files].map((path) => lstat(path).catch(() => undefined)));
  let last = stats.reduce((latest, stat) => Math.max(latest, stat?.ctimeMs ?? 0), 0);
  for (const entry of entries) {
    if (entry.isDirectory()) last = Math.max(last, await lastChangeIn(join(folder, entry.name)));
  }
  return last;
}
