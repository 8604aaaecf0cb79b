import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { uncommittedPaths } from '../../git/repository.js';
import { launchFiles } from '../../process/launch.js';
import type { OpenRun } from '../open-run.js';

/** Looks come about once a second. A much longer gap means that the machine slept, which is no stall. */
const LONGEST_GAP_MS = 3000;

/** The worktree is costly to look at, so that happens only this often within one `stall` of silence. */
const WORKTREE_LOOKS = 4;

/** Notices a coder with no output, no open tool call and no change in its worktree. */
export class StallWatch {
  #lookedAt: number;
  #output = '';
  #files?: string;
  #quietMs = 0;
  #sinceFilesMs = 0;

  constructor(
    private readonly run: OpenRun,
    private readonly launchDir: string,
    private readonly now = Date.now,
  ) {
    this.#lookedAt = now();
  }

  async isStalled(openTools: number): Promise<boolean> {
    const { stall } = this.run.config;
    const elapsed = Math.min(this.now() - this.#lookedAt, LONGEST_GAP_MS);
    this.#lookedAt = this.now();

    const { stdout, stderr } = launchFiles(this.launchDir);
    const output = [stdout, stderr].map((file) => statSync(file, { throwIfNoEntry: false })?.size).join();
    const active = openTools > 0 || output !== this.#output;
    this.#output = output;
    this.#quietMs = active ? 0 : this.#quietMs + elapsed;
    this.#sinceFilesMs = active ? 0 : this.#sinceFilesMs + elapsed;
    if (this.#sinceFilesMs < stall / WORKTREE_LOOKS) return false;

    // The first look has nothing to compare with, so the coder gets the benefit of the doubt.
    const files = await this.#fingerprint();
    if (files !== this.#files) this.#quietMs = 0;
    this.#files = files;
    this.#sinceFilesMs = 0;
    return this.#quietMs >= stall;
  }

  async #fingerprint(): Promise<string> {
    const { git, dir } = this.run.worktree('coder');
    try {
      const [head, paths] = await Promise.all([git.resolve('HEAD'), uncommittedPaths(git, 'all')]);
      return [
        head,
        ...paths.map((path) => path + lstatSync(join(dir, path), { throwIfNoEntry: false })?.mtimeMs),
      ].join();
    } catch (error) {
      // The coder is free to do anything to its worktree meanwhile. Saving its work will find real damage.
      return String(error);
    }
  }
}
