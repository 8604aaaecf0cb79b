import type { Forge } from '../forge.js';
import type { Submitter } from '../http/connection.js';
import type { Location } from '../location.js';
import { canWrite, tryWriting } from './access.js';
import { connect } from './api.js';
import { ciOf, jobLogOf, pipelinesOn, requirementsOf } from './ci.js';
import { discussionOf, postReview } from './discussion.js';
import { mergeRequest, mergeRequestsFrom, openMergeRequest, replaceDescription } from './merge-requests.js';
import { gitLabTracker } from './tracker.js';

const NO_COMMIT = '0'.repeat(40);

export function openGitLab(location: Location, submitter: Submitter) {
  const api = connect(location, submitter);
  const forge: Forge = {
    path: location.path,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'merge_requests'),
    // A token sees all pipelines or none.
    blindSpots: () => pipelinesOn(api, NO_COMMIT).then(() => []),
    pullRequest: (id) => mergeRequest(api, id),
    pullRequestsFrom: (branch) => mergeRequestsFrom(api, branch),
    openPullRequest: (draft) => openMergeRequest(api, draft),
    replaceBody: (id, body) => replaceDescription(api, id, body),
    ci: (commit, pull) => ciOf(api, commit, pull),
    requirements: () => requirementsOf(api),
    jobLog: (log) => jobLogOf(api, log),
    discussion: (id) => discussionOf(api, id),
    postReview: (id, review) => postReview(api, id, review),
  };
  return { forge, tracker: gitLabTracker(api) };
}
