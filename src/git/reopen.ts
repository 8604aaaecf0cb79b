import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { short } from '../domain/text.js';
import { namesIn } from '../files/records.js';
import { BYTES, naming } from './git.js';
import { withAttributesOf } from './merge.js';
import { meet } from './own-change.js';
import type { Worktree } from './worktree.js';

/** A rebase that the coder began and did not finish: `stopped` at its last commit, or `halfway`, with more to come. */
export function rebaseIn({ gitDir }: Worktree): 'stopped' | 'halfway' | undefined {
  const read = (path: string) =>
    lstatSync(join(gitDir, path), { throwIfNoEntry: false })?.isFile() ? readFileSync(join(gitDir, path), 'utf8') : '';
  if (!namesIn(gitDir).some((name) => /^rebase-(merge|apply)$/.test(name))) return undefined;
  const hasMore =
    /^\w/m.test(read('rebase-merge/git-rebase-todo')) || read('rebase-apply/next') !== read('rebase-apply/last');
  return hasMore ? 'halfway' : 'stopped';
}

export interface Reopening {
  branch: string;
  /** What was saved of the round before. */
  commit: string;
  /** A commit to begin merging. */
  merge?: string;
  /** The work's base, if only its own change since then is to be merged. */
  from?: string;
}

/** Puts a saved worktree back on its branch for another round, and shows it the user's branches as they are now. */
export async function reopen(worktree: Worktree, { branch, commit, merge, from }: Reopening): Promise<void> {
  const { git, private: repository } = worktree;
  worktree.unlock();
  await git.run(['read-tree', '--reset', commit]);
  // The coder is asked to finish its rebase, and needs it as it was left.
  if (!merge && rebaseIn(worktree) && existsSync(join(worktree.dir, '.git'))) return;

  const [own, users] = await Promise.all([repository.ownRefs(), worktree.usersRefs()]);
  const meeting = merge && from ? await meet(worktree.repo, merge, { base: from, commit }) : undefined;
  // Where the work's history must stay behind, the change is left on top of the other commit, as a cherry-pick leaves it.
  const head = merge && meeting?.keepsHistory === false ? merge : commit;
  const position = { commit: head, branch, refs: new Map([...own, ...users]) };
  await (repository.exists ? repository.moveTo(position) : repository.create(position));
  // A linked worktree would go on claiming the branch.
  if (existsSync(worktree.linkedDir)) await writeFile(join(worktree.linkedDir, 'HEAD'), `${head}\n`);
  if (!merge) return worktree.attach();
  await beginMerge(worktree, commit, meeting?.onto ?? merge);
  if (head === merge) return;
  await writeFile(repository.path('MERGE_HEAD'), `${merge}\n`);
  await writeFile(repository.path('MERGE_MSG'), `Merge ${short(merge)}\n`);
}

/** Leaves the files and the coder's index as `git merge --no-commit` would. */
async function beginMerge(worktree: Worktree, commit: string, merge: string): Promise<void> {
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', '--allow-unrelated-histories', commit, merge];
  const [tree = '', ...stages] = await withAttributesOf(worktree.repo, merge, (git) =>
    git.list(args, { ...BYTES, answers: [1] }),
  );
  await worktree.git.run(['read-tree', '--reset', '-u', tree]);
  await worktree.withScratchIndex(async (git, index) => {
    const cleared = stages.map((entry) => `0 ${'0'.repeat(commit.length)}${entry.slice(entry.indexOf('\t'))}`);
    await git.run(['update-index', '-z', '--index-info'], naming([...cleared, ...stages]));
    await worktree.attach(index);
  });
}
