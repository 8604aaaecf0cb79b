import { type Ending, ending } from '../../domain/outcome.js';
import type { Spec } from '../../domain/spec.js';
import type { Git, GitOptions } from '../../git/git.js';
import { advanceBranch, type Move } from '../../git/merging.js';
import { ORIGIN, Remote } from '../../git/remote.js';

/** A branch that work lands on, here or at the remote. */
export interface Destination {
  branch: string;
  tip(): Promise<string | undefined>;
  /** A compare-and-set. Once begun it is seen out, so that the run's ending can know whether the work landed. */
  advance(from: string | undefined, to: string): Promise<Move>;
  /** How the run ends when the branch cannot be moved. */
  refusal(why: string): Ending;
}

type Bounds = Pick<GitOptions, 'signal' | 'timeoutMs'>;

/** True for a repository that was given as a URL. Its branches are the remote's, which other hosts deliver to too. */
export const isMirrored = ({ repo, checkout }: Pick<Spec, 'repo' | 'checkout'>): boolean => repo !== checkout;

/** A branch of the repository as the user named it. */
export const destinationOf = ({ spec, git }: { spec: Spec; git: Git }, branch: string, bounds?: Bounds): Destination =>
  isMirrored(spec) ? remoteBranch(git, branch, bounds) : localBranch(git, branch);

const localBranch = (git: Git, branch: string): Destination => ({
  branch,
  tip: async () => (await git.resolve(`refs/heads/${branch}`))[0],
  advance: (from, to) => advanceBranch(git, branch, from ?? '', to),
  refusal: (why) => ending('unresolved', 'target_busy', `${branch} was not moved: ${why}`),
});

const remoteBranch = (git: Git, branch: string, bounds?: Bounds): Destination => ({
  branch,
  tip: () => new Remote(git, bounds).tipOf(branch),
  advance: (from, to) => new Remote(git).advance(branch, to, from),
  refusal: (why) => pushRefused(branch, why),
});

export const pushRefused = (branch: string, why: string): Ending =>
  ending('unresolved', 'push_refused', `${branch} was not pushed to ${ORIGIN}: ${why}`);
