import { Context } from '@temporalio/activity';
import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import type { Host } from './types.js';

export const mergeQueueActivities = ({ client }: Host) => ({
  /** An activity, because only a client can signal a workflow and start it in one step. */
  async joinMergeQueue({ queue, round }: { queue: string; round: number }): Promise<void> {
    await client.workflow.signalWithStart('mergeQueue', {
      workflowId: queue,
      taskQueue: WORKFLOW_QUEUE,
      workflowTaskTimeout: '5s',
      staticSummary: 'Grants runs their turns at one branch',
      signal: 'requestTurn',
      signalArgs: [{ workflowId: Context.current().info.workflowExecution?.workflowId, round }],
    });
  },
});
