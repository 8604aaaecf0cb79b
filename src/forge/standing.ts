import type { Api } from './api.js';
import { type Ci, ciOf, NO_CI } from './ci.js';
import { type PullRequestState, stateOf } from './pull-request.js';
import { type Audience, type ChangeRequest, NO_REVIEWS, type Reviews, reviewsOf } from './reviews.js';

/** How one pushed commit stands in its pull request. */
export interface PullStanding extends Reviews {
  state: PullRequestState;
  commit: string;
  /** Another commit for a moment after a push, and for good once someone else has pushed. */
  head: string;
  /** True once GitHub has found that the pull request cannot be merged as it is. */
  conflicted: boolean;
  ci: Ci;
  /** `answered`: the coder has been shown the request, and `commit` is its reply. */
  changeRequests: (ChangeRequest & { answered: boolean })[];
}

export interface StandingOptions extends Audience {
  /**
   * When the coder was last sent back from this pull request, as an ISO time. A later request is news to it, even if
   * made on an older commit. Without this, every request on an older commit counts as answered.
   */
  since?: string;
  /** The commit that the change was made on. */
  base?: string;
  ignoreChecks?: string[];
}

export async function standing(
  api: Api,
  number: number,
  commit: string,
  options: StandingOptions = {},
): Promise<PullStanding> {
  const { data: pull } = await api.octokit.pulls.get({ ...api.repo, pull_number: number });
  const state = stateOf(pull);
  const bases = [...new Set([pull.base.sha, options.base])].filter((base) => base !== undefined);
  const request = { commit, target: pull.base.ref, bases, ignore: options.ignoreChecks ?? [] };
  const ci = state === 'open' ? await ciOf(api, request) : NO_CI;
  // A required check that the token cannot see has passed, if GitHub would let the pull request be merged.
  const passedUnseen = ci.partial && pull.head.sha === commit && ['clean', 'unstable'].includes(pull.mergeable_state);
  const reviews = state === 'open' ? await reviewsOf(api, number, commit, options) : NO_REVIEWS;
  const since = options.since ? Date.parse(options.since) : Number.POSITIVE_INFINITY;
  return {
    state,
    commit,
    head: pull.head.sha,
    conflicted: pull.mergeable === false,
    ci: passedUnseen ? { ...ci, missing: [] } : ci,
    ...reviews,
    changeRequests: reviews.changeRequests.map((request) => ({
      ...request,
      answered: request.commit !== commit && Date.parse(request.submittedAt) <= since,
    })),
  };
}
