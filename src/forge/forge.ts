// What Gaffer needs of a server that has pull requests. An adapter only translates: the rules are in `rules`.
import type { Warning } from '../domain/events.js';
import type { Project, Remark } from './people.js';

export interface Forge extends Project {
  /** What the token cannot see of a pull request to `branch`. Throws if it could not follow one at all. */
  blindSpots(branch: string): Promise<Warning[]>;

  pullRequest(id: string): Promise<PullRequest>;
  /** Those from a branch of the repository itself, newest first. `target` is where they were last known to aim. */
  pullRequestsFrom(branch: string, target: string): Promise<PullRequest[]>;
  /** Answers with the branch's open pull request, if someone has just made one. */
  openPullRequest(draft: PullRequestDraft): Promise<PullRequest>;
  replaceBody(id: string, body: string): Promise<void>;

  /** With `pull`, it includes what ran on that pull request's trial merge of the commit. */
  ci(commit: string, pull?: string): Promise<CiReport>;
  requirements(branch: string): Promise<Requirement[]>;
  /** Takes a job's `log`. */
  jobLog(log: string): Promise<ReadableStream<Uint8Array> | undefined>;

  /** Without `withConversation`, that may be left empty. */
  discussion(id: string, withConversation: boolean): Promise<Discussion>;
  /** Posts a review that neither approves nor blocks, its body last, and answers with its address. */
  postReview(id: string, review: NewReview): Promise<string>;
}

export interface PullRequestDraft {
  /** A branch of the repository itself, pushed already. */
  head: string;
  base: string;
  title: string;
  body: string;
}

export interface PullRequest {
  id: string;
  url: string;
  state: 'open' | 'closed' | 'merged';
  title: string;
  body: string;
  branch: string;
  /** Its last commit, which stays known after the branch is deleted. */
  head: string;
  /** The ref at which the remote keeps that commit. */
  ref: string;
  base: { branch: string; commit: string };
  fromFork: boolean;
  /** True once the forge has found that it cannot be merged as it is. */
  conflicted: boolean;
  /** True if the forge says that every required check has passed. */
  cleared?: boolean;
}

export interface Job {
  name: string;
  /** `held`: it goes no further until a person acts. `skipped`: it is over, and has judged nothing. */
  state: 'pending' | 'green' | 'skipped' | 'failed' | 'cancelled' | 'held';
  summary: string;
  url: string | null;
  /** What the same job is known by on another commit, if not by its name. */
  key?: string;
  /** What else a user may call it. */
  aliases?: string[];
  log?: string;
  /** Whether its workflow may pass without it. Undefined if only the workflow's end tells. */
  mayFail?: boolean;
}

/** The latest run of a workflow or a pipeline, for one kind of event. */
export interface Workflow extends Job {
  /** The same in all its runs. */
  key: string;
  /** The file that defines it. */
  path: string;
  /** False for a run that no change set off, such as a scheduled one. */
  forChange: boolean;
  /** The latest attempt of each. */
  jobs: Job[];
}

export interface CiReport {
  workflows: Workflow[];
  /** The latest of each check that belongs to no workflow, such as a commit status. */
  checks: Job[];
  /** True when the token sees only a part of the checks. */
  partial: boolean;
}

/** Something that must pass before a merge. */
export interface Requirement {
  name: string;
  /** Is given a job's name, and the path of its workflow. */
  matches(name: string): boolean;
}

export interface Review extends Remark {
  verdict: 'comment' | 'changes' | 'approval' | 'dismissed' | 'draft';
  /** The commit that was reviewed. Null if that is not known. */
  commit: string | null;
  submittedAt: string;
}

/** A comment in a thread, which is on a line of the diff as a rule. */
export interface ThreadComment extends Remark {
  /** The id of the review that it is filed under, whoever wrote that. */
  review?: string;
  file?: string;
  line?: number | null;
}

/** All that anyone has said on a pull request, oldest first. */
export interface Discussion {
  reviews: Review[];
  comments: ThreadComment[];
  conversation: Remark[];
}

export interface NewReview {
  commit: string;
  body: string;
  /** Each on a line that the diff shows, as the commit has it. */
  comments: { path: string; line: number; body: string }[];
}
