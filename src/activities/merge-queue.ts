import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { showQueued } from '../run/delivery/merge.js';
import { openOwnRun, ownWorkflowId } from './attending.js';
import type { Host } from './types.js';

export interface TurnRequest {
  id: string;
  round: number;
  queue: string;
  /** True when the turn did not come at once. */
  again: boolean;
}

export const mergeQueueActivities = ({ client, home }: Host) => ({
  /** An activity, because only a client can signal a workflow and start it in one step. */
  async joinMergeQueue({ id, round, queue, again }: TurnRequest): Promise<void> {
    if (again) showQueued(openOwnRun(home, id), round);
    await client.workflow.signalWithStart('mergeQueue', {
      workflowId: queue,
      taskQueue: WORKFLOW_QUEUE,
      workflowTaskTimeout: '5s',
      staticSummary: 'Grants runs their turns at one branch',
      signal: 'requestTurn',
      signalArgs: [{ workflowId: ownWorkflowId(), round }],
    });
  },
});
