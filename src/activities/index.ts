import { admissionActivities } from './admission.js';
import { boardActivities } from './board.js';
import { failoverActivities } from './failover.js';
import { mergeQueueActivities } from './merge-queue.js';
import { outcomeActivities } from './outcome.js';
import { phaseActivities } from './phases.js';
import { reconcileActivities } from './reconcile.js';
import type { Host } from './types.js';
import { watchActivities } from './watch.js';

/** All of Gaffer's activities, for one host. */
export const createActivities = (host: Host) => ({
  ...admissionActivities(host),
  ...phaseActivities(host),
  ...outcomeActivities(host),
  ...failoverActivities(host),
  ...mergeQueueActivities(host),
  ...boardActivities(host),
  ...watchActivities(host),
  ...reconcileActivities(host),
});
