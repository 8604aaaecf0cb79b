import type { Wait } from './events.js';
import type { Halt } from './objection.js';
import type { Run } from './run.js';
import type { Spec } from './spec.js';
import type { TaskInput } from './task.js';

/** Where every workflow runs. Activities run on the queue of the host that has the run's files. */
export const WORKFLOW_QUEUE = 'gaffer';

/** Short activities that end things have a queue of their own, which long activities cannot fill. */
export const controlQueueOf = (hostQueue: string): string => `${hostQueue}-control`;

/** An admitted run. */
export interface Ticket {
  run: Run;
  queue: string;
  mode: Spec['mode'];
  /** Whether any reviewer is configured. */
  reviewed: boolean;
  superviseEvery: number | null;
  /** The workflow that grants turns at the run's target. */
  mergeQueue: string | null;
  /** The workflow of the board that the run belongs to. */
  board: string | null;
}

/** A start from the Temporal UI, the `temporal` program or an SDK. */
export interface RawStart {
  repo: string;
  task: TaskInput;
  base?: string;
}

export type RunTaskInput = RawStart | { admitted: Ticket };

/** How a phase's activity answers: go on, halt, or come back later. */
export interface Step {
  run: Run;
  halt?: Halt;
  wait?: Wait & { until: string };
}
