import { GafferError } from '../../domain/errors.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Spec } from '../../domain/spec.js';
import type { Git } from '../../git/git.js';
import type { BranchMove } from '../../git/landing.js';
import type { Bounds, RefUpdate } from '../../git/remote.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { landLocally } from '../landing/move.js';
import type { OpenRun } from '../open-run.js';

/** A branch that work lands on, here or at the remote. */
export interface Destination {
  branch: string;
  tip(): Promise<string | undefined>;
  /** A compare-and-set. Once begun it is seen out, so that the runs' endings can know whether the work landed. */
  advance(
    runs: [OpenRun, ...OpenRun[]],
    from: string | undefined,
    to: string,
    along?: RefUpdate[],
  ): Promise<BranchMove>;
  /** How the run ends when the branch cannot be moved. */
  refusal(why: string): Ending;
}

/** A branch of the repository as the user named it. A URL's branches are the remote's, which other hosts move too. */
export const destinationOf = ({ spec, git }: { spec: Spec; git: Git }, branch: string, bounds?: Bounds): Destination =>
  isUrl(spec.repo) ? remoteBranch(git, branch, bounds) : localBranch(git, branch);

const localBranch = (git: Git, branch: string): Destination => ({
  branch,
  tip: async () => (await git.resolve(`refs/heads/${branch}`))[0],
  advance: (runs, from, to) => landLocally(runs, { ref: `refs/heads/${branch}`, from: from ?? '', to }),
  refusal: (why) => ending('unresolved', 'target_busy', `${branch} was not moved: ${why}`),
});

const remoteBranch = (git: Git, branch: string, bounds?: Bounds): Destination => ({
  branch,
  tip: () => new Remote(git, bounds).tipOf(branch),
  advance: (_, from, to, along) => new Remote(git).advance(branch, to, from, along),
  refusal: (why) => pushRefused(branch, why),
});

export const pushRefused = (branch: string, why: string): Ending =>
  ending('unresolved', 'push_refused', `${branch} was not pushed to ${ORIGIN}: ${why}`);

export const targetGone = (branch: string | null) =>
  new GafferError('git_failed', `The branch ${branch}, which the work was to land on, no longer exists.`);
