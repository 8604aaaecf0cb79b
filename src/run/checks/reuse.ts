// With `setup_inputs`, what a set-up made on a base is kept, and every worktree with the same inputs gets a copy of it.

import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isReachedDirectly } from '../../files/plain.js';
import { moveTree, removeTree } from '../../files/trees.js';
import { isUnder } from '../../git/supplied.js';
import { withLock } from '../../process/lock.js';
import { KeptSetUp } from '../../store/kept-set-ups.js';
import type { OpenRun } from '../open-run.js';
import { hasInstalledInHome } from '../sandboxed.js';
import { pathsToCopy } from './copy.js';
import { inputsOf } from './setup-inputs.js';

export type WorktreeUser = 'coder' | 'check' | 'examiner';

/** In a sandbox the two sides have their own package caches, which a set-up also fills. */
export const keptSetUp = (run: OpenRun, inputs: string, side: WorktreeUser): KeptSetUp =>
  new KeptSetUp(run.folder.home, run.config.sandbox ? `${inputs}-${side}` : inputs);

export const stagingFolder = (run: OpenRun): string => run.folder.path('staged');

/** Keeps what the set-up has just made. Failing to is no fault of the run. */
export async function keepResult(run: OpenRun, inputs: string, side: WorktreeUser, commit: string): Promise<void> {
  const worktree = run.worktree(side);
  const [others, modified, copied, inputsNow, isPartlyElsewhere] = await Promise.all([
    worktree.git.list(['ls-files', '-z', '--others', '--directory']),
    worktree.git.list(['ls-files', '-z', '--modified']),
    pathsToCopy(run),
    inputsOf(run, worktree, commit),
    hasInstalledInHome(run, worktree.dir),
  ]);
  const paths = others.map((path) => path.replace(/\/$/, '')).filter((path) => !copied.includes(path));
  const isWhole = modified.length === 0 && inputsNow === inputs && !copied.some(isUnder(paths)) && !isPartlyElsewhere;
  const result = { madeIn: worktree.dir, paths: isWhole ? paths : null };
  await keptSetUp(run, inputs, side)
    .keep(result, () => run.assertOpen())
    .catch(() => run.assertOpen());
}

/** Copies a kept result to where it can be moved into a worktree at once. Answers with that folder, if there is one. */
export async function stage(run: OpenRun, inputs: string, side: WorktreeUser): Promise<string | undefined> {
  const kept = keptSetUp(run, inputs, side);
  const folder = join(stagingFolder(run), `${side}-${inputs}`);
  if (!kept.read()?.paths) return undefined;
  const copy = async () => {
    run.assertOpen();
    if (!existsSync(folder)) await kept.copyTo(folder, run.worktree(side).dir);
  };
  await withLock(`${folder}.lock`, copy, { signal: run.signal }).catch(() => run.assertOpen());
  return existsSync(folder) ? folder : undefined;
}

/** Gives a fresh worktree the kept result. False if the set-up must be run after all. */
export async function reuseResult(run: OpenRun, inputs: string, side: WorktreeUser): Promise<boolean> {
  const { dir, git } = run.worktree(side);
  const paths = keptSetUp(run, inputs, side).read()?.paths;
  if (!paths) return false;
  // The commit has the last word on its own paths, and one of them may be a link that leads out of the worktree.
  const tracked = await git.list(['ls-files', '-z']);
  if (tracked.some(isUnder(paths)) || paths.some(isUnder(tracked))) return false;
  // So may a folder that `cache` has kept from an earlier check.
  if (paths.some((path) => existsSync(join(dir, dirname(path))) && !isReachedDirectly(dir, path))) return false;
  const staged = await stage(run, inputs, side);
  if (!staged) return false;
  await run.guarded(async () => {
    // Under another name, a copy that a crash leaves half moved is never taken for a whole one.
    const moving = join(stagingFolder(run), side);
    await removeTree(moving, ...paths.map((path) => join(dir, path)));
    await rename(staged, moving);
    for (const path of paths) {
      await mkdir(dirname(join(dir, path)), { recursive: true });
      await rename(join(moving, path), join(dir, path)).catch(() => moveTree(join(moving, path), join(dir, path)));
    }
  });
  return true;
}
