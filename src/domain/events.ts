import type { CheckRun } from './check.js';
import type { AgentKind, DeliveryMode, Role } from './config.js';
import type { DroppedTest, ExamResult } from './exam/exam.js';
import type { Finding, Requirement } from './findings.js';
import type { Outcome } from './outcome.js';
import type { WrittenPlan } from './plan.js';
import type { Proof } from './proof/proof.js';
import type { TurnEnd } from './turn.js';
import type { Usage } from './usage.js';

export type Phase =
  'queued' | 'planning' | 'preflight' | 'coding' | 'verifying' | 'judging' | 'delivering' | 'ending' | 'ended';

export interface Warning {
  kind: string;
  message: string;
}

export interface DiffSize {
  files: number;
  insertions: number;
  deletions: number;
}

export interface Wait {
  reason:
    | 'rate_limit'
    | 'pull_request'
    | 'remote'
    | 'check_slot'
    | 'rivals'
    | 'coder_slot'
    | 'merge_queue'
    | 'host'
    | 'person';
  message: string;
  until: string | null;
}

export interface PullRequest {
  number: number;
  url: string;
}

interface OfAgent {
  role: Role;
  name: string;
  round: number;
  /** The launch's folder, under the run's `launches`. */
  launch: string;
}

export type EventBody =
  | { type: 'run.started' }
  | { type: 'phase.started'; phase: Phase; round: number }
  | {
      type: 'command.started';
      purpose: 'setup' | 'baseline' | 'check' | 'proof' | 'exam';
      name: string;
      round: number;
      launch: string;
    }
  | { type: 'baseline.finished'; check: CheckRun }
  | { type: 'preflight.finished'; done: boolean; note: string }
  | ({ type: 'agent.started'; kind: AgentKind; resumed: boolean } & OfAgent)
  | ({ type: 'agent.usage'; usage: Usage } & OfAgent)
  /** `summary` is a coder's last words. */
  | ({
      type: 'agent.finished';
      result: TurnEnd['result'] | 'stalled' | 'lost';
      usage: Usage;
      summary?: string;
    } & OfAgent)
  /**
   * `base` is what the change is measured against: the run's base, or a later tip that was merged in.
   * A commit that stands again, after a round that failed, brings its coder's `summary` back. One that holds a secret is on no branch.
   */
  | {
      type: 'commit.created';
      round: number;
      commit: string;
      base: string;
      diff: DiffSize;
      summary?: string;
      holdsSecret?: true;
    }
  | { type: 'check.finished'; round: number; commit: string; check: CheckRun }
  | { type: 'proof.finished'; round: number; commit: string; proof: Proof }
  | { type: 'exam.written'; files: string[]; dropped: DroppedTest[] }
  | { type: 'exam.finished'; round: number; tests: ExamResult[] }
  | { type: 'rival.started'; name: string; runId: string; kind: AgentKind }
  /** With no outcome, it is ready to be chosen. */
  | { type: 'rival.finished'; name: string; outcome: Outcome | null }
  | { type: 'rival.chosen'; runId: string; reason: string }
  | { type: 'review.finished'; round: number; reviewer: string; findings: number; blockers: number }
  | { type: 'verdict.reached'; round: number; ship: boolean; findings: Finding[]; requirements?: Requirement[] }
  | {
      type: 'round.finished';
      round: number;
      checks: Pick<CheckRun, 'name' | 'severity' | 'result' | 'counts'>[];
      /** Why another round follows, if one does. */
      message?: string;
    }
  | { type: 'steer.delivered'; round: number; from: 'user' | 'supervisor'; text: string }
  | { type: 'supervisor.assessed'; round: number; action: 'continue' | 'steer' | 'stop'; message: string }
  | ({ type: 'wait.started' } & Wait)
  | { type: 'wait.finished' }
  | ({ type: 'pull_request.opened' } & PullRequest)
  /** `url` is the review's own. */
  | ({ type: 'review.posted' } & PullRequest)
  | { type: 'delivery.finished'; mode: DeliveryMode; commit: string; target: string }
  | ({ type: 'warning' } & Warning)
  | { type: 'plan.finished'; plan: WrittenPlan }
  | { type: 'run.ended'; outcome: Outcome };

export type RunEvent = EventBody & { at: string };
export type EventOf<T extends RunEvent['type']> = Extract<RunEvent, { type: T }>;
