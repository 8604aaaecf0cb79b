// A run never leaves its host. When that is lost, the task's next run goes on from a checkpoint at the remote.
import type { Base } from './base.js';
import type { EventOf, Warning } from './events.js';
import type { Judgement } from './findings.js';
import { type Ending, type Outcome, succeeded } from './outcome.js';
import type { Proof } from './proof/proof.js';
import type { Run } from './run.js';
import type { Retry } from './spec.js';
import type { Usage } from './usage.js';
import { asRecorded } from './work.js';
import type { Asked, RawStart } from './workflow-interface.js';

export const HOST_TIMEOUT_MS = 600_000;

/** A run's right to push the task's checkpoints, and to deliver its work. */
export interface Lease {
  /** Names the task's ref and signs its checkpoints. All the runs that go on from one another share it. */
  key: string;
  /** When it was granted, in epoch milliseconds. A later lease takes the ref from an earlier one, never the reverse. */
  granted: number;
}

/** What the workflow of a URL's task needs in order to do without the run's host. */
export interface Failover {
  /** Left out with `host_timeout = "none"`. */
  terms?: { timeout: number; lease: Lease };
  /** The task, as another host would be asked for it. */
  start: RawStart;
}

/** Asks a host for the next run of a task, from its checkpoint. */
export interface Move {
  lease: Lease;
  from: Pick<Run, 'id' | 'host'>;
  /** When the workflow's first run got its lease. Rounds and money that were spent before that do not count. */
  since: number;
  /** False once there has been a checkpoint. If there is none then, the work is done with. */
  mayBeMissing: boolean;
  deadline?: string;
  /** Set if the run is wanted only to save the work, and to find out whether it was delivered. */
  ending?: Ending;
  /** A person's guidance. */
  text?: string;
}

/** What a run has from a checkpoint, besides what any retry has. */
export interface Carried {
  usage: Usage;
  /** What the coder has been told of the pull request. */
  heard?: { since: string; heard: string[] };
  /** Of the checkpoint's commit. */
  judgement?: Judgement;
  /** Set if the run before had come to its end. */
  ending?: Ending;
  /** Set once a run has taken it upon itself to announce that end. */
  announced?: true;
  delivery?: Pick<EventOf<'delivery.finished'>, 'mode' | 'commit' | 'target'> & { proof: Proof | null };
}

/** Where a task's work stands, as much as another host needs. */
export interface Checkpoint extends Carried {
  granted: number;
  /** The ref's earlier tip, where this checkpoint must differ from that one. */
  after?: string;
  base: Base;
  commit: string;
  /** What is left of each. Left out: as configured. */
  rounds?: number;
  budget?: number;
  retry: Pick<Retry, 'guidance' | 'objection' | 'reviewed' | 'finished' | 'accepted'> & { publishAs?: string };
}

export const NO_FAILOVER = 'no_failover';

export const hasFailover = (warnings: Warning[]): boolean => !warnings.some(({ kind }) => kind === NO_FAILOVER);

/** The id of a task's first run is the beginning of each later run's, and so finds the latest. */
export const firstRunOf = (id: string): string => id.slice(0, 12);

export const laterRunOf = (id: string, now: number): string => firstRunOf(id) + now.toString(36);

export const isLaterRun = (name: string): boolean => /^[a-z0-9]{20}$/.test(name);

/** A run as its workflow last saw it, with an outcome that its host has had no part in. */
export function endedWithoutHost(run: Run, outcome: Outcome, wasDelivering: boolean): Run {
  const away = `Its host, ${run.host}, was away, and ends what is left of the run when it is back.`;
  const unknown = {
    kind: 'delivery_unknown',
    message: `It was being delivered, and ${run.host} may have seen that through.`,
  };
  return asRecorded({
    ...run,
    phase: 'ended',
    waiting: null,
    custody: 'released',
    warnings: [...run.warnings, ...(wasDelivering && !succeeded(outcome.status) ? [unknown] : [])],
    outcome: outcome.reason === 'needs_input' ? outcome : { ...outcome, message: `${outcome.message} ${away}` },
  });
}

/** What a workflow's memo says of its hosts. */
export interface Memo {
  asked?: Asked;
  /** A run whose lease is older than this is no longer the workflow's. */
  leasesFrom?: number;
  /** The queue of the host without which the run was ended. */
  endedWithout?: string;
  /** The machine whose inbox tells of the run, besides its host's. */
  startedOn?: string;
}
