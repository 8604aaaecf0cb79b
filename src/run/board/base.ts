import { GafferError } from '../../domain/errors.js';
import { some } from '../../domain/text.js';
import { createCommit, mergeTrees } from '../../git/commit.js';
import { type Env, Git } from '../../git/git.js';
import type { Source } from '../admission/source.js';
import { spreads } from './folder.js';

/** Works on the repository itself, since the checkout that a board was started from may go before the board does. */
export const gitOf = ({ commonDir }: Source, env: Env): Git => new Git(commonDir, { ...env, GIT_DIR: commonDir });

/** The commit that a task with no needs starts from. Merging moves the target, so there it is the tip of the moment. */
export async function currentBase(git: Git, source: Source): Promise<string> {
  const { base, target, config } = source;
  // The host that takes a URL's task fetches for itself.
  if (config.deliver !== 'merge' || spreads({ source })) return base.commit;
  const [tip] = await git.resolve(`refs/heads/${target}`);
  if (tip) return tip;
  throw new GafferError('git_failed', `The branch ${target}, which the work was to land on, no longer exists.`);
}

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
    throw new GafferError(
      'refused',
      `The work that it needs conflicts in ${some(conflicts)}. Make one of those tasks need the other, or use --deliver merge.`,
    );
  }
  // If signing fails here it fails for the run's own commits too, and the run warns of that.
  const message = 'Merge the work that a task needs\n';
  return createCommit(git, { tree, parents: [ours, theirs], message, warn: () => {} });
}
