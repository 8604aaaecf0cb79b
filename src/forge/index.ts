// Loading this loads Octokit, so import it when it is needed. `errors.js` and `decision.js` are light.
import type { TaskInput } from '../domain/task.js';
import { connect } from './api.js';
import { hiddenCi } from './ci.js';
import { IssueThread } from './issue-thread.js';
import { type Issue, issue, issuesLabelled } from './issues.js';
import { jobLogOf } from './job-log.js';
import { type Labelling, labellingOf } from './labelling.js';
import { repositoryBehind } from './origin.js';
import { ensureReview, type ReviewDraft } from './own-review.js';
import {
  ensurePullRequest,
  type FoundPullRequest,
  type ProposedChange,
  type PullRequestDraft,
  proposedChange,
  pullRequestFrom,
} from './pull-request.js';
import { type PullStanding, type StandingOptions, standing } from './standing.js';
import { tokenFor } from './token.js';

export type { RemoteCheck } from './checks.js';
export { CHECKS_GRACE_MS, CHECKS_SETTLE_MS, type Decision, decide } from './decision.js';
export { GitHubRefusal, GitHubUnavailable, RateLimited } from './errors.js';
export type { ChangeRequest } from './reviews.js';
export type { FoundPullRequest, Issue, IssueThread, Labelling, PullRequestDraft, PullStanding, ReviewDraft };

export interface GitHubOptions {
  remoteUrl: string | undefined;
  /** What git's `insteadOf` makes of that URL. */
  rewrittenUrl?: string;
  /** The submitter's environment. This process's own is never consulted. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** One repository on GitHub. A method can throw `RateLimited`, `GitHubUnavailable` or `GitHubRefusal`. */
export interface GitHub {
  issue(number: number): Promise<TaskInput>;
  issuesLabelled(label: string): Promise<TaskInput[]>;
  /** The same issues, with what a watch needs to know of them. */
  openIssues(label: string): Promise<Issue[]>;
  labelling(issue: Issue, label: string): Promise<Labelling>;
  thread(issue: number): IssueThread;
  pullRequest(number: number): Promise<ProposedChange>;
  ensureReview(number: number, draft: ReviewDraft): Promise<string>;
  ensurePullRequest(draft: PullRequestDraft): Promise<FoundPullRequest>;
  pullRequestFrom(branch: string): Promise<FoundPullRequest | undefined>;
  hiddenCi(branch: string): Promise<string | undefined>;
  jobLog(job: number): Promise<string>;
  standing(number: number, commit: string, options?: StandingOptions): Promise<PullStanding>;
}

/** Finds the repository and the token. It sends no request. */
export async function openForge({ remoteUrl = '', rewrittenUrl, env, signal }: GitHubOptions): Promise<GitHub> {
  const repository = await repositoryBehind([remoteUrl, rewrittenUrl || remoteUrl], env, signal);
  const api = connect(repository, await tokenFor(repository.host, env, signal), env, signal);
  return {
    issue: (number) => issue(api, number),
    issuesLabelled: async (label) => (await issuesLabelled(api, label)).map(({ task }) => task),
    openIssues: (label) => issuesLabelled(api, label),
    labelling: (issue, label) => labellingOf(api, issue, label),
    thread: (issue) => new IssueThread(api, issue),
    pullRequest: (number) => proposedChange(api, number),
    ensureReview: (number, draft) => ensureReview(api, number, draft),
    ensurePullRequest: (draft) => ensurePullRequest(api, draft),
    pullRequestFrom: (branch) => pullRequestFrom(api, branch),
    hiddenCi: (branch) => hiddenCi(api, branch),
    jobLog: (job) => jobLogOf(api, job),
    standing: (number, commit, options) => standing(api, number, commit, options),
  };
}
