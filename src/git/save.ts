import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type CommitRequest, createCommit, mergeTrees } from './commit.js';
import type { Git } from './git.js';
import { type Supplied, snapshot, withPrivateIndex } from './snapshot.js';
import type { Worktree } from './worktree.js';

export interface SaveRequest extends Pick<CommitRequest, 'message' | 'warn'> {
  branch: string;
  /** The commit at which the coder began. It stays an ancestor, whatever the coder did to the history. */
  since: string;
  supplied: Supplied;
}

/**
 * Puts what the coder left on the branch: its commits, wherever it made them, and the files that it did not commit.
 * Answers with the branch's tip. Only for when nothing runs in the worktree.
 */
export function saveWork(worktree: Worktree, request: SaveRequest): Promise<string> {
  const { branch, since, supplied } = request;
  const ref = `refs/heads/${branch}`;
  return withPrivateIndex(worktree, async (git) => {
    const [[head, headTree, tip, merging], { tree: files, withheld }] = await Promise.all([
      git.resolve('HEAD', 'HEAD^{tree}', ref, 'MERGE_HEAD'),
      snapshot(git, supplied, since),
    ]);
    let tree = files;
    let parents = await independent(git, [head, tip, since, merging]);

    if (tip && tip !== head && tip !== since && parents.includes(tip)) {
      // The coder committed on the branch and then went elsewhere. Both lines are its work.
      const elsewhere = await createCommit(git, { ...request, tree, parents: [head ?? since] });
      const merged = await mergeTrees(git, elsewhere, tip);
      if (merged.clean) tree = merged.tree;
      if (tree !== files) await git.run(['read-tree', '--reset', '-u', tree]);
    }
    if (await touches(git, parents, since, withheld)) parents = await independent(git, [since, merging]);

    const complete = head && parents.join() === head && tree === headTree;
    const commit = complete ? head : await createCommit(git, { ...request, tree, parents });
    if (commit !== tip) {
      await rm(join(worktree.commonDir, `${ref}.lock`), { force: true });
      await worktree.repo.run(['update-ref', ref, commit, tip ?? '']);
    }
    return commit;
  });
}

/** Puts a saved worktree back on its branch for another round, with a merge begun if one is asked for. */
export async function reopen(worktree: Worktree, branch: string, merge?: string): Promise<void> {
  const { git, gitDir } = worktree;
  await worktree.unlock();
  await Promise.all(
    ['rebase-merge', 'rebase-apply', 'sequencer'].map((name) =>
      rm(join(gitDir, name), { recursive: true, force: true }),
    ),
  );
  await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  await git.run(['reset', '-q']);
  if (!merge) return;
  // Everything of the coder's is saved. What is left is set-up's, or a merge that a crash cut short.
  await git.run(['read-tree', '--reset', '-u', merge]);
  await git.run(['reset', '-q', '--hard']);
  await git.run(['merge', '-q', '--no-commit', '--no-ff', '--no-verify-signatures', merge], {
    answers: [1],
    config: ['user.name=Gaffer', 'user.email=gaffer@localhost', 'rerere.enabled=false'],
  });
}

/** The commits that are not ancestors of one another, in the order given. */
async function independent(git: Git, candidates: (string | undefined)[]): Promise<string[]> {
  const commits = [...new Set(candidates)].filter((commit) => commit !== undefined);
  if (commits.length === 1) return commits;
  const heads = await git.text(['merge-base', '--independent', ...commits]);
  return commits.filter((commit) => heads.includes(commit));
}

/** Whether the coder's own commits hold any of the paths, in which case they are squashed to be rid of them. */
async function touches(git: Git, heads: string[], since: string, paths: string[]): Promise<boolean> {
  if (paths.length === 0 || heads.join() === since) return false;
  const input = [...heads, `^${since}`, '--', ...paths, ''].join('\n');
  return (await git.text(['rev-list', '-n', '1', '--full-history', '--stdin'], { input })) !== '';
}
