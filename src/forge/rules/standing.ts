import type { Forge, PullRequest } from '../forge.js';
import { type Ci, type CiOptions, ciOf, NO_CI } from './ci.js';
import { type Audience, type ChangeRequest, NO_REVIEWS, type Reviews, reviewsOf } from './reviews.js';

/** How one pushed commit stands in its pull request, whose `head` is another once someone else has pushed. */
export interface PullStanding extends Reviews, Pick<PullRequest, 'state' | 'head' | 'ref' | 'conflicted'> {
  commit: string;
  ci: Ci;
  /** `answered`: the coder has been shown the request, and `commit` is its reply. */
  changeRequests: (ChangeRequest & { answered: boolean })[];
}

export interface StandingOptions extends Audience, CiOptions {
  /**
   * When the coder was last sent back from this pull request, as an ISO time. A later request is news to it, even if
   * made on an older commit. Without this, every request on an older commit counts as answered.
   */
  since?: string;
}

export async function standingOf(
  forge: Forge,
  id: string,
  commit: string,
  options: StandingOptions = {},
): Promise<PullStanding> {
  const pull = await forge.pullRequest(id);
  const { state, head, ref, conflicted } = pull;
  const ci = state === 'open' ? await ciOf(forge, pull, commit, options) : NO_CI;
  const reviews = state === 'open' ? await reviewsOf(forge, id, commit, options) : NO_REVIEWS;
  const since = options.since ? Date.parse(options.since) : Number.POSITIVE_INFINITY;
  const changeRequests = reviews.changeRequests.map((request) => ({
    ...request,
    answered: request.commit !== commit && Date.parse(request.submittedAt) <= since,
  }));
  return { state, commit, head, ref, conflicted, ci, ...reviews, changeRequests };
}
