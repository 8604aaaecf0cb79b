import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { showQueued } from '../run/landing/land.js';
import { workflowTaskTimeout } from '../temporal/timeouts.js';
import { openOwnRun, ownWorkflowId } from './context.js';
import type { Host } from './types.js';

export interface QueueRequest {
  id: string;
  round: number;
  queue: string;
  /** True when the turn did not come at once. */
  again: boolean;
}

export const mergeQueueActivities = ({ client, home }: Host) => ({
  /** An activity, because only a client can signal a workflow and start it in one step. */
  async joinMergeQueue({ id, round, queue, again }: QueueRequest): Promise<void> {
    if (again) showQueued(openOwnRun(home, id), round);
    await client.workflow.signalWithStart('mergeQueue', {
      workflowId: queue,
      taskQueue: WORKFLOW_QUEUE,
      workflowTaskTimeout,
      staticSummary: 'Grants runs their turns at one branch',
      signal: 'requestTurn',
      signalArgs: [{ workflowId: ownWorkflowId(), round }],
    });
  },
});
