import { ForgeUnavailable, refusedWith } from '../errors.js';
import type { PullRequest, PullRequestDraft } from '../forge.js';
import { type Api, PAGE } from './api.js';

type Pulls = Api['octokit']['pulls'];
type Whole = Awaited<ReturnType<Pulls['get']>>['data'];
type Listed = Awaited<ReturnType<Pulls['list']>>['data'][number];

export const pullRequest = async ({ octokit, repo }: Api, id: string): Promise<PullRequest> =>
  pullRequestOf((await octokit.pulls.get({ ...repo, pull_number: Number(id) })).data);

export async function pullRequestsFrom({ octokit, repo }: Api, branch: string): Promise<PullRequest[]> {
  const { data } = await octokit.pulls.list({ ...repo, head: `${repo.owner}:${branch}`, state: 'all' });
  // GitHub ignores a filter that it cannot resolve, as after a repository has changed owner.
  return data.map(pullRequestOf).filter((pull) => pull.branch === branch && !pull.fromFork);
}

export async function openPullRequest({ octokit, repo }: Api, draft: PullRequestDraft): Promise<PullRequest> {
  try {
    return pullRequestOf((await octokit.pulls.create({ ...repo, ...draft })).data);
  } catch (error) {
    // GitHub allows one open pull request per head and base, which settles a race.
    if (!refusedWith(error, 422) || !/already exists/.test(String(error))) throw error;
    // With no filter by head, which may be what hid it.
    const open = await octokit.paginate(octokit.pulls.list, { ...repo, ...PAGE, base: draft.base });
    const winner = open.map(pullRequestOf).find((pull) => pull.branch === draft.head && !pull.fromFork);
    if (!winner)
      throw new ForgeUnavailable('GitHub', `it has a pull request for ${draft.head}, but does not list it yet.`);
    return winner;
  }
}

function pullRequestOf(pull: Whole | Listed): PullRequest {
  const { merged, mergeable, mergeable_state = '' } = pull as Partial<Whole>;
  return {
    id: String(pull.number),
    url: pull.html_url,
    state: merged || pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
    title: pull.title,
    body: pull.body ?? '',
    branch: pull.head.ref,
    head: pull.head.sha,
    ref: `refs/pull/${pull.number}/head`,
    base: { branch: pull.base.ref, commit: pull.base.sha },
    fromFork: pull.head.repo?.id !== pull.base.repo?.id,
    conflicted: mergeable === false,
    cleared: ['clean', 'unstable'].includes(mergeable_state),
  };
}
