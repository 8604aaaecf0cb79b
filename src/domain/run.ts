import type { CheckRun } from './check.js';
import type { DeliveryMode } from './config.js';
import type { DiffSize, Phase, PullRequest, Wait, Warning } from './events.js';
import type { ExamResult } from './exam/exam.js';
import type { Finding, Requirement } from './findings.js';
import type { LeftWork, MergeResult } from './merge.js';
import type { Outcome } from './outcome.js';
import type { WrittenPlan } from './plan.js';
import type { Proof } from './proof/proof.js';
import type { Rival } from './rivals/rivals.js';
import type { Mode } from './spec.js';
import type { Usage } from './usage.js';

/** Where a task's work stands. */
export type WorkState = 'running' | 'question' | 'failed' | 'ready' | 'stale' | 'landed' | 'discarded';

export interface Settlement {
  result: 'integrated' | 'discarded';
  at: string;
  /** The branch on which the work was found. Null for one at origin. */
  on?: string | null;
}

/** A run as users and programs see it. */
export interface Run {
  id: string;
  workflowId: string;
  task: { id: string; title: string };
  /** A review judges commits that exist already: it has no coder, no branch and nothing to deliver. Nor has a plan, and a merge lands other runs' work. */
  mode: Mode;
  /** That of the task's work now. Null for a review, a merge, and a run whose work has moved to another host. */
  state: WorkState | null;
  /** For work that waits for a person: what stands in its way, where the outcome does not say. */
  note?: string;
  /** For work that waits for a person: the words of the command that moves it on. */
  next?: string[];
  /** For work that a merge has left: the log of the check that failed. */
  log?: LeftWork['log'];
  /** What people have added to the task in retries, up to this one. Only the run's own host tells. */
  asked?: string[];
  repo: string;
  base: { ref: string; commit: string };
  host: string;
  /** Set where it is known only through Temporal, so that whatever needs its files cannot be done. */
  elsewhere?: true;
  phase: Phase;
  round: number;
  rounds: number;
  startedAt: string;
  deadline: string;
  deliver: DeliveryMode;
  /** Whether its set-up, checks and agents run in the sandbox. */
  sandboxed: boolean;
  branch: string | null;
  commit: string | null;
  diff: DiffSize | null;
  pullRequest: PullRequest | null;
  /** The coder's worktree; null before it is made and once it is removed. */
  workspace: string | null;
  dir: string;
  preflight: { done: boolean; note: string } | null;
  /** Of the latest round; the baseline's for a run that preflight ended. */
  checks: CheckRun[];
  /** Null until the latest round's checks have passed, without a blocking check, and with `proof = "off"`. */
  proof: Proof | null;
  /** How the latest round did in the examiner's tests, if there are any. */
  exam?: ExamResult[];
  findings: Finding[];
  /** The parts of the task, with their code and their tests, if the reviewers listed them. Gaps come first. */
  requirements?: Requirement[];
  /** The coder's last words. They are its own account, and no evidence. */
  summary: string | null;
  usage: Usage;
  waiting: Wait | null;
  custody: 'held' | 'released' | 'retained';
  warnings: Warning[];
  outcome: Outcome | null;
  settlement: Settlement | null;
  boardId: string | null;
  /** For a task with rivals: all of them, in the configuration's order. The chosen run's `usage` is that of all. */
  rivals?: Rival[];
  /** Why the chosen rival was. */
  choice?: string;
  /** The id of the run that went on from this one, or that stands for the task in this rival's place. */
  supersededBy: string | null;
  /** Only a planner's run has this, once the planner has answered. */
  plan?: WrittenPlan;
  /** Only for a merge's run: the ids of the runs whose work it is to land. */
  lands?: string[];
  /** Only for a run that `merge` started, once it has ended. */
  merge?: MergeResult;
}

export type EndedRun = Run & { outcome: Outcome };
