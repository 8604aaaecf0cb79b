import { refused } from '../../domain/errors.js';
import { some } from '../../domain/text.js';
import { createCommit, mergeTrees } from '../../git/commit.js';
import type { Git } from '../../git/git.js';

/** A commit that contains `base` and all of `commits`. Throws `refused` if they conflict. */
export async function baseWith(git: Git, base: string, commits: string[]): Promise<string> {
  let result = base;
  for (const commit of commits) {
    if (await git.contains(result, commit)) continue;
    result = (await git.contains(commit, result)) ? commit : await merge(git, result, commit);
  }
  return result;
}

async function merge(git: Git, ours: string, theirs: string): Promise<string> {
  const { tree, conflicts, clean } = await mergeTrees(git, ours, theirs);
  if (!clean) {
    throw refused(
      `The work that it needs conflicts in ${some(conflicts)}. Make one of those tasks need the other, or use --deliver merge.`,
    );
  }
  // If signing fails here it fails for the run's own commits too, and the run warns of that.
  const message = 'Merge the work that a task needs\n';
  return createCommit(git, { tree, parents: [ours, theirs], message, warn: () => {} });
}
