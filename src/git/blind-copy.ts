import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchCommit } from './commit.js';
import type { Confinement } from './confinement.js';
import type { Env } from './git.js';
import { gitOf } from './repository.js';
import { Worktree } from './worktree.js';

interface BlindCopy {
  dir: string;
  commonDir: string;
  base: string;
  commit: string;
  env: Env;
  confinement?: Confinement;
}

const ANONYMOUS = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Gaffer'],
    [`GIT_${who}_EMAIL`, 'gaffer@localhost'],
  ]),
);

/**
 * Fills a worktree with the change as one anonymous commit on top of the base. It has none of the user's refs, so no
 * `git log` shows the coder's messages.
 */
export async function createBlindCopy({ dir, commonDir, base, commit, env, confinement }: BlindCopy): Promise<void> {
  const places = { dir, index: `${dir}.index`, gitDir: join(dir, '.git') };
  const worktree = new Worktree(gitOf({ commonDir }, env), commonDir, places, confinement);
  await worktree.remove();
  const change = await scratchCommit(worktree.repo.with(ANONYMOUS), commit, base, 'The change under review');
  await worktree.show(change, new Map());
  await rm(places.index);
}
