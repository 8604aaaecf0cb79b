import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../files/trees.js';
import { type Env, Git } from './git.js';
import { checkOutWithoutInstructions } from './worktree.js';

interface BlindCopy {
  dir: string;
  commonDir: string;
  base: string;
  commit: string;
  env: Env;
}

const ANONYMOUS = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => [
    [`GIT_${who}_NAME`, 'Gaffer'],
    [`GIT_${who}_EMAIL`, 'gaffer@localhost'],
  ]),
);

/**
 * A repository of its own in which the change is one anonymous commit on top of the base. It borrows the user's
 * objects but none of their refs, so no `git log` shows the coder's messages, and nothing done here lasts.
 */
export async function createBlindCopy({ dir, commonDir, base, commit, env }: BlindCopy): Promise<void> {
  const git = new Git(dir, env);
  const gitDir = join(dir, '.git');
  await removeTree(dir);
  await mkdir(dir, { recursive: true });
  await git.run(['init', '-q', '--template=', `--object-format=${commit.length === 40 ? 'sha1' : 'sha256'}`]);
  await writeFile(join(gitDir, 'objects', 'info', 'alternates'), `${join(commonDir, 'objects')}\n`);
  if (existsSync(join(commonDir, 'shallow'))) await copyFile(join(commonDir, 'shallow'), join(gitDir, 'shallow'));
  if (existsSync(join(commonDir, 'lfs'))) {
    // The user may have set LFS up for their repository alone.
    await git.run(['config', 'filter.lfs.process', 'git-lfs filter-process']);
    await git.run(['config', 'lfs.storage', join(commonDir, 'lfs')]);
  }
  const change = await git.text(['commit-tree', `${commit}^{tree}`, '-p', base, '-m', 'The change under review'], {
    env: ANONYMOUS,
  });
  await checkOutWithoutInstructions(git, gitDir, change);
}
