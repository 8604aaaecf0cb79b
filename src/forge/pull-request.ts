import { invalidInput } from '../domain/errors.js';
import { type Api, PAGE } from './api.js';
import { GitHubUnavailable, refusedWith } from './errors.js';
import { clipped } from './own-text.js';

const TITLE_LENGTH = 256;

export type PullRequestState = 'open' | 'closed' | 'merged';

export interface PullRequestDraft {
  /** A branch of the repository itself, pushed already. */
  head: string;
  base: string;
  title: string;
  body: string;
}

export interface FoundPullRequest {
  number: number;
  url: string;
  state: PullRequestState;
  /** Its last commit, which stays known after the branch is deleted. */
  head: string;
  /** The ref at which the remote keeps that commit. */
  ref: string;
}

/** Anyone's pull request. */
export interface ProposedChange extends FoundPullRequest {
  title: string;
  body: string;
  branch: string;
  base: { branch: string; commit: string };
  fromFork: boolean;
}

export const stateOf = (pull: { state: string; merged?: boolean; merged_at: string | null }): PullRequestState =>
  pull.merged || pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed';

/** The branch's one pull request, with this body. A closed one stays closed: a person decided that. */
export async function ensurePullRequest(api: Api, draft: PullRequestDraft): Promise<FoundPullRequest> {
  const body = clipped(draft.body);
  const pull = (await find(api, draft.head)) ?? (await create(api, { ...draft, body }));
  if (pull.body !== body) await api.octokit.pulls.update({ ...api.repo, pull_number: pull.number, body });
  return summaryOf(pull);
}

export async function pullRequestFrom(api: Api, branch: string): Promise<FoundPullRequest | undefined> {
  const pull = await find(api, branch);
  return pull && summaryOf(pull);
}

export async function proposedChange({ octokit, repo }: Api, number: number): Promise<ProposedChange> {
  const { data: pull } = await octokit.pulls.get({ ...repo, pull_number: number }).catch((error) => {
    if (!refusedWith(error, 404)) throw error;
    throw invalidInput(`There is no pull request ${repo.owner}/${repo.repo}#${number}, or the token cannot see it.`);
  });
  return {
    ...summaryOf(pull),
    title: pull.title,
    body: pull.body ?? '',
    branch: pull.head.ref,
    base: { branch: pull.base.ref, commit: pull.base.sha },
    fromFork: pull.head.repo?.id !== pull.base.repo?.id,
  };
}

const summaryOf = (pull: Awaited<ReturnType<typeof create>>): FoundPullRequest => ({
  number: pull.number,
  url: pull.html_url,
  state: stateOf(pull),
  head: pull.head.sha,
  ref: `refs/pull/${pull.number}/head`,
});

async function find({ octokit, repo }: Api, head: string) {
  const { data: newestFirst } = await octokit.pulls.list({ ...repo, head: `${repo.owner}:${head}`, state: 'all' });
  // GitHub ignores a filter that it cannot resolve, as after a repository has changed owner.
  const pulls = newestFirst.filter((pull) => pull.head.ref === head);
  return pulls.find((pull) => pull.state === 'open') ?? pulls[0];
}

async function create({ octokit, repo }: Api, { head, base, title, body }: PullRequestDraft) {
  try {
    return (await octokit.pulls.create({ ...repo, head, base, title: clipped(title, TITLE_LENGTH), body })).data;
  } catch (error) {
    // GitHub allows one open pull request per head and base, which settles a race.
    if (!refusedWith(error, 422) || !/already exists/.test(String(error))) throw error;
    // With no filter by head, which may be what hid it.
    const open = await octokit.paginate(octokit.pulls.list, { ...repo, ...PAGE, base });
    const winner = open.find((pull) => pull.head.ref === head);
    if (!winner) throw new GitHubUnavailable(`it has a pull request for ${head}, but does not list it yet.`);
    return winner;
  }
}
