import { SQUASHES } from '../domain/merge.js';
import { mergeTrees } from './commit.js';
import type { Git } from './git.js';

/** The commits in the history of `commit` that Gaffer has landed on `tip` as a squash. */
async function squashedInto(git: Git, tip: string, commit: string): Promise<string[]> {
  const trailers = `--format=%(trailers:key=${SQUASHES},valueonly)`;
  const named = await git.text(['log', `--grep=^${SQUASHES}: `, trailers, `${commit}..${tip}`, '--']);
  if (!named) return [];
  const own = await git.text(['rev-list', `${tip}..${commit}`, '--']);
  return own.split('\n').filter((each) => each && named.includes(each));
}

/** Whether `tip` has the work of `commit`, in its history or as one of Gaffer's squashes. */
export const holds = async (git: Git, tip: string, commit: string): Promise<boolean> =>
  (await git.contains(tip, commit)) || (await squashedInto(git, tip, commit)).includes(commit);

/**
 * Merges `commit` into `tip`. Git cannot see work that was squashed, and would find it in conflict with the later
 * changes to it. So the merge is made with a stand-in that has such work as parents: Gaffer's squashes, and `landed`.
 */
export async function mergeAfter(git: Git, tip: string, commit: string, landed: string[] = []) {
  const unseen = new Set(await squashedInto(git, tip, commit));
  for (const found of landed.length > 0 ? await git.resolve(...landed.map((it) => `${it}^{commit}`)) : []) {
    if (found && !(await git.contains(tip, found))) unseen.add(found);
  }
  if (unseen.size === 0) return mergeTrees(git, tip, commit);
  const parents = [tip, ...unseen].flatMap((parent) => ['-p', parent]);
  const config = ['user.name=Gaffer', 'user.email=gaffer@localhost'];
  const standIn = await git.text(['commit-tree', `${tip}^{tree}`, ...parents, '-m', 'Scratch'], { config });
  return mergeTrees(git, standIn, commit);
}
