import { type Client, ScheduleAlreadyRunning, type ScheduleOptions, type ScheduleSpec } from '@temporalio/client';
import type { Duration } from '@temporalio/common';
import { summary } from '../domain/pages/markdown.js';
import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { inTime, workflowTaskTimeout } from './timeouts.js';

/** A workflow that is run again and again, and looks at everything each time. */
export interface Passes {
  scheduleId: string;
  spec: ScheduleSpec;
  workflowType: string;
  input: unknown;
  /** A pass that hangs would have all later ones skipped. */
  timeout: Duration;
  summary: string;
  /** Whether a new Schedule makes a pass at once. One that was there already always does. */
  startNow: boolean;
}

/** Creates a Schedule, or brings it up to date. An operator's pause is respected. */
export function keepSchedule(client: Client, passes: Passes): Promise<void> {
  const { scheduleId } = passes;
  const wanted = {
    spec: passes.spec,
    action: {
      type: 'startWorkflow',
      workflowType: passes.workflowType,
      workflowId: scheduleId,
      taskQueue: WORKFLOW_QUEUE,
      args: [passes.input],
      workflowExecutionTimeout: passes.timeout,
      workflowTaskTimeout,
      staticSummary: summary(passes.summary),
    },
    // A pass that was missed need not be made up for.
    policies: { overlap: 'SKIP', catchupWindow: '1m' },
  } satisfies Partial<ScheduleOptions>;

  return inTime(client, async () => {
    try {
      await client.schedule.create({ scheduleId, ...wanted, state: { triggerImmediately: passes.startNow } });
    } catch (error) {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      const schedule = client.schedule.getHandle(scheduleId);
      let paused = false;
      await schedule.update(({ state }) => {
        paused = state.paused;
        return { ...wanted, state };
      });
      // This may be the end of an outage.
      if (!paused) await schedule.trigger('BUFFER_ONE');
    }
  });
}
