import type { Worker } from '@temporalio/worker';

/** Runs a worker until `signal` is aborted, and returns once it has shut down. */
export async function serveUntil(worker: Worker, signal: AbortSignal): Promise<void> {
  const shutDown = () => worker.getState() === 'RUNNING' && worker.shutdown();
  const running = worker.run();
  signal.addEventListener('abort', shutDown);
  if (signal.aborted) shutDown();
  await running.finally(() => signal.removeEventListener('abort', shutDown));
}
