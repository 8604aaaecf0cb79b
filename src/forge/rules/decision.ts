import { some } from '../../domain/text.js';
import type { RemoteCheck } from './checks.js';
import type { Ci } from './ci.js';
import type { ChangeRequest, Comment } from './reviews.js';
import type { PullStanding } from './standing.js';

/** How long CI gets to show up before it is taken not to come. */
export const CHECKS_GRACE_MS = 60_000;
/** How long green CI must stay as it is: a quick bot can report before the tests are even listed. */
export const CHECKS_SETTLE_MS = 10_000;

export type Decision =
  /** `hand_over`: the pull request is held up by something that no change of the code would mend. */
  | { action: 'ship' | 'wait' | 'closed' | 'conflict' | 'hand_over'; message: string }
  /** Ship, if a look `CHECKS_SETTLE_MS` later finds the same. `excused` tells of failures that do not count. */
  | { action: 'confirm'; message: string; excused?: string }
  | {
      action: 'revise';
      message: string;
      failedChecks: RemoteCheck[];
      changeRequests: ChangeRequest[];
      comments: Comment[];
    };

/** What a run does about its pull request, `sincePushMs` after it pushed the commit. */
export function decide(standing: PullStanding, sincePushMs: number): Decision {
  const { state, ci, head, commit, comments } = standing;
  if (state === 'closed') return { action: 'closed', message: 'The pull request was closed without being merged.' };
  if (head !== commit) {
    const elsewhere = `${head.slice(0, 7)}, not at this run's ${commit.slice(0, 7)}`;
    return state === 'merged'
      ? { action: 'closed', message: `The pull request was merged at ${elsewhere}.` }
      : { action: 'wait', message: `The pull request is at ${elsewhere}.` };
  }
  if (state === 'merged') return { action: 'ship', message: 'The pull request was merged.' };

  const failedChecks = forTheCoder(ci);
  const changeRequests = standing.changeRequests.filter((request) => !request.answered);
  const objections = [
    ...(failedChecks.length > 0 ? [`CI failed: ${namesOf(failedChecks)}.`] : []),
    ...(changeRequests.length > 0 ? [`Changes were requested by ${authorsOf(changeRequests)}.`] : []),
    ...(comments.length > 0 ? [`Comments were left by ${authorsOf(comments)}.`] : []),
  ];
  if (objections.length > 0)
    return { action: 'revise', message: objections.join(' '), failedChecks, changeRequests, comments };
  // A pull request's CI may not start while there is a conflict, which must not pass for "no CI".
  if (standing.conflicted) return { action: 'conflict', message: 'The pull request conflicts with its target.' };

  const obstacle = forAPerson(ci);
  if (obstacle) return { action: 'hand_over', message: obstacle };

  const awaited = [...inState(ci, 'pending').map(({ name }) => name), ...ci.missing];
  if (awaited.length > 0) return { action: 'wait', message: `Waiting for CI: ${list(awaited)}.` };
  const hasRun = ci.checks.some(({ state }) => state !== 'skipped');
  if (!hasRun && sincePushMs < CHECKS_GRACE_MS) return { action: 'wait', message: 'Waiting for CI to start.' };
  if (ci.absent.length > 0) {
    const which = some([...new Set(ci.absent)]);
    return {
      action: 'hand_over',
      message: `CI did not run on the pull request: ${which}. To ship without, set ignore_checks.`,
    };
  }

  const inherited = namesOf(ci.checks.filter((check) => check.inherited));
  const excused = inherited ? `Failing on the base too, and not required: ${inherited}.` : undefined;
  const reviewers = authorsOf(standing.changeRequests);
  const remarks = [
    evidenceIn(ci),
    excused,
    ci.allowed.length > 0 && `Failed, and allowed to: ${list(ci.allowed)}.`,
    ci.ignored.length > 0 && `Ignored: ${list(ci.ignored)}.`,
    ci.partial && 'The token can see only GitHub Actions and commit statuses.',
    reviewers && `The revision awaits a new review by ${reviewers}.`,
  ];
  const message = remarks.filter(Boolean).join(' ');
  return hasRun ? { action: 'confirm', message, excused } : { action: 'ship', message };
}

const inState = ({ checks }: Ci, wanted: RemoteCheck['state']) => checks.filter(({ state }) => state === wanted);

/** What the change can mend. Cancelled jobs count only when nothing else failed: a job that runs out of time is one. */
function forTheCoder(ci: Ci): RemoteCheck[] {
  const own = (state: RemoteCheck['state']) => inState(ci, state).filter((check) => !check.inherited);
  const causeMayFollow = inState(ci, 'pending').length > 0;
  return own('failed').length > 0 || causeMayFollow ? own('failed') : own('cancelled');
}

function forAPerson(ci: Ci): string | undefined {
  const held = namesOf(inState(ci, 'held'));
  if (held) return `CI waits for a person to act: ${held}.`;
  const broken = namesOf(ci.checks.filter((check) => check.inherited && check.required));
  return broken ? `Required, and failing on the base too: ${broken}.` : undefined;
}

function evidenceIn(ci: Ci): string {
  const green = inState(ci, 'green').length;
  const others = ci.checks.length - green - inState(ci, 'skipped').length + ci.ignored.length + ci.allowed.length;
  if (others === 0) return green > 0 ? 'CI is green.' : 'No CI ran on the pull request.';
  return green > 0 ? 'The checks that count have passed in CI.' : 'No check that counts ran in CI.';
}

const list = (names: string[]): string => [...new Set(names)].join(', ');
const namesOf = (checks: RemoteCheck[]): string => list(checks.map((check) => check.name));
const authorsOf = (said: { author: string }[]): string => list(said.map(({ author }) => author));
