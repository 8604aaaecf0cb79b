import { ForgeUnavailable, refusedWith, unlessGone } from '../errors.js';
import type { PullRequest, PullRequestDraft } from '../forge.js';
import type { Api } from './api.js';

/** `label` is the branch's name. Its `ref` is another once the branch is deleted. */
type Side = { label: string; sha: string; repo_id: number };

interface Pull {
  id: number;
  number: number;
  html_url: string;
  state: string;
  merged: boolean;
  mergeable: boolean;
  draft?: boolean;
  title: string;
  body: string;
  head: Side;
  base: Side;
  merge_base: string;
}

export const pullRequest = async (api: Api, id: string): Promise<PullRequest> =>
  pullRequestOf(await api.get<Pull>(`pulls/${id}`));

/** Gitea finds one by its two branches, and cannot list them by their head. */
export async function pullRequestsFrom(api: Api, branch: string, target: string): Promise<PullRequest[]> {
  const known = await unlessGone(
    api.get<Pull>(`pulls/${encodeURIComponent(target)}/${branch.split('/').map(encodeURIComponent).join('/')}`),
  );
  if (known?.state === 'open' || known?.merged) return [pullRequestOf(known)];
  // Someone may have aimed it elsewhere, or opened another.
  const open = await api.list<Pull>('pulls', { state: 'open' });
  return [...open, ...(known ? [known] : [])]
    .map(pullRequestOf)
    .filter((pull) => pull.branch === branch && !pull.fromFork);
}

export async function openPullRequest(api: Api, draft: PullRequestDraft): Promise<PullRequest> {
  try {
    return pullRequestOf(await api.send<Pull>('POST', 'pulls', draft));
  } catch (error) {
    // Gitea learns of a new branch a moment after the push.
    if (refusedWith(error, 404))
      throw new ForgeUnavailable('Gitea', `it does not know ${draft.head} or ${draft.base} yet.`);
    const [winner] = refusedWith(error, 409) ? await pullRequestsFrom(api, draft.head, draft.base) : [];
    if (!winner) throw error;
    return winner;
  }
}

const pullRequestOf = (pull: Pull): PullRequest => ({
  id: String(pull.number),
  url: pull.html_url,
  state: pull.merged ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
  title: pull.title,
  body: pull.body,
  branch: pull.head.label,
  head: pull.head.sha,
  ref: `refs/pull/${pull.number}/head`,
  // Its base is the target's tip, which after a merge holds the change itself.
  base: { branch: pull.base.label, commit: pull.state === 'open' ? pull.base.sha : pull.merge_base },
  fromFork: pull.head.repo_id !== pull.base.repo_id,
  // No draft is mergeable, whatever its commits.
  conflicted: !pull.mergeable && !pull.draft,
});
