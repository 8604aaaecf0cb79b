import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, namesIn } from '../files/records.js';
import type { Git } from './git.js';

/** The folders in which a branch is checked out. */
export async function checkoutsOf(git: Git, ref: string): Promise<string[]> {
  const fields = await git.list(['worktree', 'list', '--porcelain', '-z']);
  const dirs = fields.flatMap((field, i) => (field === `branch ${ref}` ? (fields[i - 2] as string) : []));
  return dirs.map((field) => field.slice('worktree '.length));
}

/** The git folder of each of a repository's checkouts. */
export const gitDirsOf = (commonDir: string): string[] => [
  commonDir,
  ...namesIn(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name)),
];

/** A rebase detaches HEAD, so no worktree is listed as holding the branch. It could not finish if the branch moved. */
export const isBeingRebased = (commonDir: string, ref: string): boolean =>
  gitDirsOf(commonDir)
    .flatMap((dir) => ['rebase-merge', 'rebase-apply'].map((state) => join(dir, state, 'head-name')))
    .some((file) => existsSync(file) && ifPresent(() => readFileSync(file, 'utf8').trim()) === ref);
