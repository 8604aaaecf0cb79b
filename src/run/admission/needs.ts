import type { Base } from '../../domain/base.js';
import { refused } from '../../domain/errors.js';
import { short, some } from '../../domain/text.js';
import { createCommit, scratchCommit } from '../../git/commit.js';
import type { Git } from '../../git/git.js';
import { mergeAsGitDoes } from '../../git/merge.js';
import { squashedInto } from '../../git/own-change.js';

/** A commit that contains `base` and all of `commits`. Throws `refused` if they conflict. */
export async function baseWith(git: Git, base: string, commits: string[]): Promise<string> {
  let result = base;
  for (const commit of commits) {
    if (await git.contains(result, commit)) continue;
    result = (await git.contains(commit, result)) ? commit : await merge(git, result, commit);
  }
  return result;
}

/** The base of a task that needs the work in `commits`, named after the branches that have what `base` lacks. */
export async function baseAfter(git: Git, { ref, commit: tip }: Base, commits: string[]): Promise<Base> {
  const commit = await baseWith(git, tip, commits);
  if (commit === tip) return { ref, commit };
  const parts = new Set((await git.text(['merge-base', '--independent', tip, ...commits])).split('\n'));
  const needed = [...new Set(commits)].filter((each) => each !== tip && parts.has(each));
  const names = await Promise.all(needed.map((each) => branchAt(git, each)));
  return { ref, commit, name: [...(parts.has(tip) ? [ref] : []), ...names].join(' + ') };
}

async function branchAt(git: Git, commit: string): Promise<string> {
  const among = ['refs/heads/gaffer', 'refs/remotes/*/gaffer/*'];
  const ref = await git.text(['for-each-ref', '--count=1', '--format=%(refname)', `--points-at=${commit}`, ...among]);
  return ref.match(/gaffer\/[^/]+$/)?.[0] ?? short(commit);
}

async function merge(git: Git, ours: string, theirs: string): Promise<string> {
  // Git cannot see work that was squashed, and would find it in conflict with the later changes to it.
  const squashed = await squashedInto(git, ours, theirs);
  if (squashed.includes(theirs)) return ours;
  const onto = squashed.length > 0 ? await scratchCommit(git, ours, [ours, ...squashed]) : ours;
  const { tree, conflicts, clean } = await mergeAsGitDoes(git, onto, theirs);
  if (!clean) {
    throw refused(
      `The work that it needs conflicts in ${some(conflicts)}. Make one of those tasks need the other, or use --deliver merge.`,
    );
  }
  // If signing fails here it fails for the run's own commits too, and the run warns of that.
  const message = 'Merge the work that a task needs\n';
  return createCommit(git, { tree, parents: [ours, theirs], message, warn: () => {} });
}
