import { ApplicationFailure } from '@temporalio/workflow';
import type { Run } from '../domain/run.js';
import type { RunTaskInput, Ticket } from '../domain/workflow-interface.js';
import type { Interruption } from './interruption.js';
import { Progress } from './progress.js';

/** Runs `work` for an admitted run. */
export async function withAdmission(
  input: RunTaskInput,
  _interruption: Interruption,
  work: (ticket: Ticket, progress: Progress) => Promise<Run>,
): Promise<Run> {
  if (!('admitted' in input)) throw ApplicationFailure.nonRetryable('The run was not admitted.');
  return work(input.admitted, new Progress(input.admitted.run));
}
