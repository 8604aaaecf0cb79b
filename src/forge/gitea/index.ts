import type { Forge } from '../forge.js';
import type { Submitter } from '../http/connection.js';
import type { Location } from '../location.js';
import { blindSpots, canWrite, tryWriting } from './access.js';
import { Api } from './api.js';
import { ciOf, jobLogOf, requirementsOf } from './ci.js';
import { discussionOf, postReview } from './discussion.js';
import { openPullRequest, pullRequest, pullRequestsFrom } from './pull-requests.js';
import { giteaTracker } from './tracker.js';

export function openGitea(location: Location, submitter: Submitter) {
  const api = new Api(location, submitter);
  const forge: Forge = {
    path: location.path,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'pulls'),
    blindSpots: () => blindSpots(api),
    pullRequest: (id) => pullRequest(api, id),
    pullRequestsFrom: (branch, target) => pullRequestsFrom(api, branch, target),
    openPullRequest: (draft) => openPullRequest(api, draft),
    replaceBody: (id, body) => api.send('PATCH', `pulls/${id}`, { body }),
    ci: (commit) => ciOf(api, commit),
    requirements: (branch) => requirementsOf(api, branch),
    jobLog: (log) => jobLogOf(api, log),
    discussion: (id, withConversation) => discussionOf(api, id, withConversation),
    postReview: (id, review) => postReview(api, id, review),
  };
  return { forge, tracker: giteaTracker(api) };
}
