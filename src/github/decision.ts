import type { ChangeRequest } from './change-requests.js';
import type { RemoteCheck } from './checks.js';
import type { Standing } from './standing.js';

/** How long CI gets to show up before a repository is taken to have none. */
export const CHECKS_GRACE_MS = 60_000;
/** How long green CI is watched for more of it: a quick bot can report before the tests are even listed. */
export const CHECKS_SETTLE_MS = 10_000;

export type Decision =
  | { action: 'ship' | 'wait' | 'closed' | 'conflict'; message: string }
  | { action: 'revise'; message: string; failedChecks: RemoteCheck[]; changeRequests: ChangeRequest[] };

/** What a run does about its pull request, `sincePushMs` after it pushed the commit. */
export function decide(standing: Standing, sincePushMs: number): Decision {
  const { state, ci, head, commit } = standing;
  if (state === 'closed') return { action: 'closed', message: 'The pull request was closed without being merged.' };
  if (head !== commit) {
    const elsewhere = `${head.slice(0, 7)}, not at this run's ${commit.slice(0, 7)}`;
    return state === 'merged'
      ? { action: 'closed', message: `The pull request was merged at ${elsewhere}.` }
      : { action: 'wait', message: `The pull request is at ${elsewhere}.` };
  }
  if (state === 'merged') return { action: 'ship', message: 'The pull request was merged.' };

  const failedChecks = standing.checks.filter((check) => check.state === 'failed');
  const changeRequests = standing.changeRequests.filter((request) => !request.answered);
  const objections = [
    ...(failedChecks.length > 0 ? [`CI failed: ${namesOf(failedChecks)}.`] : []),
    ...(changeRequests.length > 0 ? [`Changes were requested by ${authorsOf(changeRequests)}.`] : []),
  ];
  if (objections.length > 0) return { action: 'revise', message: objections.join(' '), failedChecks, changeRequests };
  // GitHub starts no pull request workflow while there is a conflict, which must not pass for "no CI".
  if (standing.conflicted) return { action: 'conflict', message: 'GitHub reports a conflict with the base.' };

  const pending = standing.checks.filter((check) => check.state === 'pending');
  if (pending.length > 0) return { action: 'wait', message: `Waiting for CI: ${namesOf(pending)}.` };
  if (ci === 'none' && sincePushMs < CHECKS_GRACE_MS) return { action: 'wait', message: 'Waiting for CI to start.' };
  if (sincePushMs < CHECKS_SETTLE_MS) return { action: 'wait', message: 'CI is green so far.' };

  const evidence = ci === 'green' ? 'CI is green.' : 'No CI ran on the pull request.';
  const reviewers = authorsOf(standing.changeRequests);
  return {
    action: 'ship',
    message: reviewers ? `${evidence} The revision awaits a new review by ${reviewers}.` : evidence,
  };
}

const list = (names: string[]): string => [...new Set(names)].join(', ');
const namesOf = (checks: RemoteCheck[]): string => list(checks.map((check) => check.name));
const authorsOf = (requests: ChangeRequest[]): string => list(requests.map((request) => request.author));
