import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { mergeTrees } from './commit.js';
import { Git } from './git.js';

/** As `mergeTrees`, under the `merge` attributes of `ours`. */
export const mergeAsGitDoes = (git: Git, ours: string, theirs: string) =>
  withAttributesOf(git, ours, (it) => mergeTrees(it, ours, theirs));

/** Git reads attributes only from a worktree, so `work` is given one that holds nothing else. */
export async function withAttributesOf<T>(git: Git, commit: string, work: (git: Git) => Promise<T>): Promise<T> {
  const found = await git.list(['grep', '-z', '-l', 'merge', commit, '--', ':(top,glob)**/.gitattributes'], {
    answers: [1],
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
  if (found.length === 0) return work(git);
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-attributes-'));
  try {
    for (const name of found.filter((it) => !it.includes('../'))) {
      const path = join(dir, name.slice(commit.length + 1));
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, (await git.run(['cat-file', 'blob', name])).stdout);
    }
    return await work(new Git(dir, { ...git.env, GIT_WORK_TREE: dir }));
  } finally {
    await rm(dir, { recursive: true });
  }
}
