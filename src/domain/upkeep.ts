/** Something that a reconciliation pass put right. */
export interface Repair {
  /** The id of a run, or of a board. */
  run: string;
  action: 'started' | 'ended' | 'released' | 'woken' | 'closed' | 'removed' | 'freed' | 'marked' | 'unmarked';
  message: string;
}

export interface Reconciliation {
  /** How many runs still held something when the pass began. */
  examined: number;
  done: Repair[];
  /** What was left as it is, for want of proof. `run` is null where that concerns no one run. */
  unproven: { run: string | null; message: string }[];
}

/** The input of the `reconcile` workflow. Without a queue, whichever host answers first makes the pass. */
export interface ReconcileInput {
  queue?: string;
}

/** The Schedule that reconciles the host with this task queue. */
export const scheduleIdOf = (hostQueue: string): string => `gaffer-reconcile-${hostQueue.replace(/^gaffer-/, '')}`;

/** How long an ended run's files are kept, unless `gc` is told otherwise. */
export const GC_AGE = '30d';

export interface Collection {
  dryRun: boolean;
  /** With `dryRun`, what would be removed. */
  removed: { runs: string[]; branches: string[]; boards: string[]; baselines: number; caches: number; records: number };
  /** Runs that are old enough to go, and why each stays. */
  kept: { run: string; reason: string }[];
}

export interface Diagnosis {
  subject: string;
  status: 'ok' | 'warning' | 'broken';
  message: string;
  fix: string | null;
}

export interface Checkup {
  /** False when something is broken. */
  ok: boolean;
  diagnoses: Diagnosis[];
}
