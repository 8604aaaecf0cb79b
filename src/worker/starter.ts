import { startWorkflow } from '../activities/start-workflow.js';
import type { Host } from '../activities/types.js';
import type { RunFolder } from '../store/run-folder.js';
import { answerStarts } from '../store/start-requests.js';

const CALL_MS = 5000;

/** Starts the workflows of the runs that this home's commands admit, until `signal` is aborted. */
export function serveStarts({ home, client, server }: Host, signal: AbortSignal): Promise<void> {
  const start = async (run: RunFolder) => {
    if (!run.has('spec') || run.custody !== 'held' || run.spec.server !== server) return;
    await client.withDeadline(Date.now() + CALL_MS, () => startWorkflow(client, run));
  };
  return answerStarts(home, start, signal);
}
