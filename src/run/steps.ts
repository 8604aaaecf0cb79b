import type { CheckRun } from '../domain/check.js';
import type { EventOf, PullRequest } from '../domain/events.js';
import type { DroppedTest, ExamTest, HiddenResult } from '../domain/exam/exam.js';
import type { FileResult } from '../domain/exam/results.js';
import type { Judgement, Review } from '../domain/findings.js';
import type { Comparison } from '../domain/judge/comparison.js';
import type { Landable, PassedOver, Sorted, Stack } from '../domain/merge.js';
import type { Halt, Objection } from '../domain/objection.js';
import type { Ending } from '../domain/outcome.js';
import type { Mutated } from '../domain/proof/gaps.js';
import type { Measured } from '../domain/proof/measured.js';
import type { Attempt } from '../domain/recovery.js';
import type { Upset } from '../domain/rivals/choice.js';
import type { Session } from '../domain/turn.js';
import type { Change } from '../git/history.js';
import type { OwnChange } from '../git/own-change.js';
import type { Leak } from '../git/secrets.js';
import type { Supplied } from '../git/supplied.js';
import type { SoundPlan } from './planning/examine.js';

// Every step that a run stores, as steps/KEY.json, with its result. This is a stored format: add to it, and change no key.

type Round = number;
/** The name of a launch's folder. */
type Launch = string;
/** One commit in the check worktree, by its short id. Round 0 is the base. */
type Checked = `${Round}.${string}`;
/** Whose tests run on the other side's code. */
export type Side = 'baseTests' | 'newTests';

export interface Steps {
  // What Temporal may ask for again after a Reset
  /** By the name of the phase's activity. Null for "go on". */
  [howThePhaseEnded: `answer-${Round}-${string}`]: Halt | null;
  [why: `refused-steer-${string}`]: string;

  /** Whether the remote allows the run's checkpoints. */
  leased: boolean;
  /** Whether it is this run, of those that went on from one another, that announces the task's end. */
  announces: boolean;
  /** When the remote first failed to say so. */
  'announces-in-doubt': number;
  /** Whether the work that the run starts from holds no secret. */
  'start-is-clean': boolean;

  // Planning
  plan: SoundPlan;

  // Preflight
  preflight: { done: boolean; note: string; hints: string[]; beside?: true };
  /** Of a baseline that ran beside the coder. */
  baseline: { hints: string[] };
  'told-of-base': true;

  // A set-up, by its first launch
  /** Null if its result cannot be used again. */
  [digest: `${Launch}.inputs`]: string | null;
  [worktreeHasIt: `${Launch}.in-place`]: true;

  // Coding
  workspace: true;
  supplied: Supplied;
  /** Of a takeover: the worktree is ready for the person, and later they have left it with a clean exit. */
  'handed-over': true;
  'handed-back': true;
  [worktreeIsReady: `${Round}.reopened`]: true;
  [filesOfTheLiveCoder: `${Round}.snapshot-${number}`]: string;
  [whatTheCoderLeft: `${Round}.candidate`]: Candidate;
  /** The candidate of the round before, where that stands in the place of this round's own. */
  [earlierCandidate: `${Round}.restored`]: Candidate;
  [whyItGoesBack: `${Round}.objection`]: Objection;

  // One attempt of any agent
  [whichAgent: `${Launch}.chosen`]: { agent: number; resume?: Session };
  [wasEndedAsIdle: `${Launch}.stalled`]: true;
  [howItEnded: `${Launch}.ended`]: Attempt;
  [whomTheSupervisorAssesses: `${Launch}.coder`]: EventOf<'agent.started'>;

  // Checks
  [worktreeHoldsIt: `${Checked}.checked-out`]: true;
  [setUpIsRemoved: `${Round}.cleared`]: true;
  [setUpIsAccepted: `${Checked}.set-up`]: true;
  /** By the digest of the check's name, and with a number after that for each single try. */
  [result: `${Checked}.check-${string}`]: CheckRun;
  [blockingChecksPassed: `${Round}.checked`]: true;
  [allPassed: `${Round}.verified`]: true;

  // Proof
  /** By the name of a trial, such as "baseTests". */
  [commit: `${Round}.crossing-${string}`]: string;
  [itsChecks: `${Round}.crossed-${string}`]: Tried[];
  [withTheProbesThatItRan: `${Checked}.marks-${number}`]: Tried;
  [noMarkIsLeft: `${Checked}.marks-${number}.cleared`]: true;
  [whatItFound: `${Round}.proof`]: Proved;
  [whatTheTestsNoticed: `${Checked}.mutants`]: Mutated;

  // Tests that the coder does not see
  [filesLieOverIt: `${Checked}.laid`]: true;
  [checksWithThoseFiles: `${Checked}.sat`]: CheckRun[];
  [result: `${Round}.hidden`]: HiddenResult;
  'examiner-worktree': true;
  'examiner-set-up': true;
  'exam-written': WrittenExam;
  /** Those of its tests that fail on the base. */
  exam: ExamTest[];
  [results: `${Round}.exam`]: FileResult[];

  // Review
  [reviewerHasItsCopy: `${Round}.copy-${number}`]: true;
  [answer: `${Round}.review-${number}`]: Review;
  [verdict: `${Round}.judgement`]: Judgement;

  // Rivals
  /** Of a rival: the round whose work can be chosen. The other steps are the contest's. */
  ready: Round;
  enlisted: true;
  /** The ids of the rivals that were ready in time. */
  finalists: string[];
  upsets: (Upset & { text: string; output: string })[];
  /** When the reviewer's comparison is given up, in epoch milliseconds. */
  'comparison-due': number;
  comparison: Comparison;

  // Delivery
  /** Null once a pull request's branch has been pushed. */
  [destinationAtEachTry: `${Round}.tip-${number}`]: string | null;
  [mergeWithThatTip: `${Round}.combined-${string}`]: string;
  [commit: `${Round}.pushed`]: string;
  [pullRequest: `${Round}.published`]: Published;
  [timeOfLatestChangeRequest: `${Round}.heard`]: string;
  /** By the digest of CI's checks: when a look first found them all finished, in epoch milliseconds. */
  [firstSeen: `${Round}.green-${string}`]: number;
  /** Of a landing, by the try at its target, and then by the pass over what is left. */
  [tip: `${Round}.try-${number}`]: string;
  [work: `${Round}.offered-${number}`]: { offered: Landable[]; passedOver: PassedOver[] };
  [commits: `${Round}.stack-${number}-${number}`]: Stack;
  [whatPassedTogether: `${Round}.sorted-${number}`]: Sorted;
  [whatTheNextTryPassesOver: `${Round}.again-${number}`]: PassedOver[];
  [allThatLandsAndThatLessOneRun: `${Round}.without-${string}`]: OwnChange;
  [withItsTestsTakenBack: `${Round}.taken-back-${string}`]: string;
  delivered: Ending;

  // Ending
  /** When the ending must be complete, in epoch milliseconds. */
  'ending-bound': number;
  releasing: true;
}

export type Step = keyof Steps;

/** The steps whose result is only that they were done. */
export type DoneStep = keyof { [Key in Step as Steps[Key] extends true ? Key : never]: true };

/** What a round of coding came to. */
export interface Candidate extends Change {
  commit: string;
  /** What the change is measured against: the run's base, or a later tip of the target that was merged in. */
  base: string;
  /** What the coder left that is not in the commit. */
  left?: {
    refused: string[];
    excess: string[];
    rebase?: 'stopped' | 'halfway';
    undecided?: string[];
    takenIn?: string[];
  };
  /** The secrets in its files. Absent if nobody has looked yet. */
  leaks?: Leak[];
}

export interface WrittenExam {
  /** A digest of the task that it was written for. */
  subject: string;
  tests: ExamTest[];
  dropped: DroppedTest[];
}

/** A check's result, with the probes that it ran. */
export type Tried = CheckRun & {
  marks?: number[];
  /** Of a trial's first check: how long its tree took to get ready. */
  setUpMs?: number;
};

/** How the tests were got to run the changed code. The canaries and the mutants go the same way. */
export interface Route {
  doctored: 'laid' | 'set_up';
  /** The checks that load a changed file, and how long they take. */
  checks: string[];
  durationMs: number;
  /** Where the nearest tests pass by themselves: the test files to do without. */
  without?: string[];
}

export interface Proved extends Measured {
  /** The checks that failed with the base's tests. */
  failed: CheckRun[];
  route?: Route;
  /** How long the checks that run tests took. */
  checkMs?: number;
}

/** A round's commit in its pull request. */
export interface Published extends PullRequest {
  commit: string;
  base: string;
  /** Since when CI could have started. */
  at: number;
}
