import type { Forge } from '../forge.js';
import type { Submitter } from '../http/connection.js';
import { blindSpots, canWrite, tryWriting } from './access.js';
import { connect } from './api.js';
import { ciOf, jobLogOf, requirementsOf } from './ci.js';
import { discussionOf, postReview } from './discussion.js';
import { openPullRequest, pullRequest, pullRequestsFrom } from './pull-requests.js';
import { repositoryBehind } from './repository.js';
import { tokenFor } from './token.js';
import { gitHubTracker } from './tracker.js';

export async function openGitHub(urls: string[], submitter: Submitter) {
  const { env, signal } = submitter;
  const repository = await repositoryBehind(urls, env, signal);
  const api = connect(repository, await tokenFor(repository.host, env, signal), submitter);
  const forge: Forge = {
    path: `${repository.owner}/${repository.name}`,
    canWrite: (login) => canWrite(api, login),
    tryWriting: () => tryWriting(api, 'pulls'),
    blindSpots: (branch) => blindSpots(api, branch),
    pullRequest: (id) => pullRequest(api, id),
    pullRequestsFrom: (branch) => pullRequestsFrom(api, branch),
    openPullRequest: (draft) => openPullRequest(api, draft),
    async replaceBody(id, body) {
      await api.octokit.pulls.update({ ...api.repo, pull_number: Number(id), body });
    },
    ci: (commit) => ciOf(api, commit),
    requirements: (branch) => requirementsOf(api, branch),
    jobLog: (job) => jobLogOf(api, job),
    discussion: (id, withConversation) => discussionOf(api, id, withConversation),
    postReview: (id, review) => postReview(api, id, review),
  };
  return { forge, tracker: gitHubTracker(api) };
}
