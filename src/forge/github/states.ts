import type { Job } from '../forge.js';

const STATES: Record<string, Job['state']> = {
  success: 'green',
  neutral: 'skipped',
  skipped: 'skipped',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  cancelled: 'cancelled',
  action_required: 'held',
  // For an environment's approval.
  waiting: 'held',
  // GitHub has given up on it, and only a person can run it again.
  stale: 'held',
};

/** Takes a conclusion or, while there is none, a status. */
export const stateOf = (word: string | null): Job['state'] => STATES[word ?? ''] ?? 'pending';
