import { succeeded } from './outcome.js';
import type { Run } from './run.js';

/** `declined`: its text cannot be trusted, so no agent saw it. */
const ISSUE_STATES = ['working', 'question', 'done', 'failed', 'stopped', 'declined'] as const;
export type IssueState = (typeof ISSUE_STATES)[number];

export const stateLabel = (state: IssueState): string => `gaffer:${state}`;
export const STATE_LABELS = ISSUE_STATES.map(stateLabel);

/** A standing order to take the issues with one label, as users and programs see it. */
export interface Watch {
  id: string;
  label: string;
  repo: string;
  everyMs: number;
  jobs: number;
  /** `stopping`: it takes nothing new, and keeps the issues of its live runs up to date until those end. */
  status: 'watching' | 'stopping' | 'stopped';
  scheduleId: string;
  /** Why it is holding back, if it is. */
  problem: string | null;
  issues: { number: number; state: IssueState | null; runId: string | null; problem: string | null }[];
}

/** The input of the `watchIssues` workflow. */
export interface WatchInput {
  id: string;
  queue: string;
}

/** What one pass did, by the issues' numbers. */
export interface WatchPass {
  started: number[];
  answered: number[];
  stopped: number[];
  declined: number[];
  /** Set when the pass sent no request, since an earlier one failed. */
  waitingUntil?: string;
}

/** A failure, and until when it is left alone. */
export interface Trouble {
  message: string;
  /** In a row. */
  failures: number;
  until: string;
  /** True when `until` is the tracker's own word. */
  rateLimit: boolean;
}

const LONGEST_PAUSE_MS = 15 * 60_000;

/** Each failure in a row doubles the pause, so that no fault can use up the token's requests. */
export function troubleAfter(earlier: Trouble | undefined, message: string, everyMs: number, limit?: string): Trouble {
  const failures = (earlier?.failures ?? 0) + 1;
  const until = limit ?? new Date(Date.now() + Math.min(everyMs * 2 ** failures, LONGEST_PAUSE_MS)).toISOString();
  return { message, failures, until, rateLimit: limit !== undefined };
}

export const lasts = (trouble: Trouble | undefined): trouble is Trouble =>
  trouble !== undefined && Date.now() < Date.parse(trouble.until);

/** `wanted` is whether the issue is still open and labelled. */
export function issueStateOf({ outcome, settlement }: Run, wanted: boolean): IssueState {
  if (!outcome) return 'working';
  if (succeeded(outcome.status) || settlement?.result === 'integrated') return 'done';
  if (outcome.reason === 'needs_input') return wanted && !settlement ? 'question' : 'stopped';
  return outcome.status === 'stopped' ? 'stopped' : 'failed';
}
