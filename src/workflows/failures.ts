import { ActivityFailure, ApplicationFailure } from '@temporalio/workflow';

/** The activity's own words, where Temporal would say "Activity task failed". */
export const ownFailure = (error: unknown): unknown =>
  error instanceof ActivityFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
