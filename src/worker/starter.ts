import type { Host } from '../activities/types.js';
import type { RunFolder } from '../store/run-folder.js';
import { answerStarts } from '../store/start-requests.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { startWorkflow } from '../temporal/start-workflow.js';
import { inTime } from '../temporal/timeouts.js';

/** Starts and stops the workflows of the runs that this home's commands ask it to, until `signal` is aborted. */
export function serveStarts({ home, client, server }: Host, signal: AbortSignal): Promise<void> {
  const workflows = runWorkflows(server, async () => client);
  const seeTo = async (run: RunFolder) => {
    if (!run.has('spec') || run.spec.server !== server) return;
    if (run.custody === 'held') await startWorkflow(client, run);
    // A workflow that sleeps or queues has no activity to see the fence for it.
    if (run.has('ending')) await workflows.wake(run);
  };
  return answerStarts(home, (run) => inTime(client, () => seeTo(run)), signal);
}
