import { Client } from '@temporalio/client';
import { type NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import type { Host } from '../activities/types.js';
import { controlQueueOf, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { packageFile } from '../files/package.js';
import { serveStarts } from './starter.js';
import { startUpkeep } from './upkeep.js';

export { createActivities };

export interface GafferWorkerOptions extends Omit<Host, 'client'> {
  connection: NativeConnection;
  namespace: string;
  signal: AbortSignal;
  onReady?: () => Promise<void>;
}

/** Activities only observe processes, so a slot costs next to nothing. Coders and checks have limits of their own. */
const ACTIVITY_SLOTS = 2000;

/** Serves Gaffer's workflows and this host's activities until `signal` is aborted. Running agents are let go of. */
export async function runWorker({ connection, namespace, signal, onReady, ...rest }: GafferWorkerOptions) {
  const host: Host = { ...rest, client: new Client({ connection, namespace }) };
  const queue = await host.home.queue();
  const identity = `${process.pid}@${host.home.host}`;
  const common = { connection, namespace, identity } satisfies Partial<WorkerOptions>;
  const activities = createActivities(host);
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: WORKFLOW_QUEUE,
      workflowBundle: { codePath: packageFile('dist/workflow-bundle.js') },
      // How long a workflow waits for a worker that has died before any other may take it.
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    ...[queue, controlQueueOf(queue)].map((taskQueue) =>
      Worker.create({
        ...common,
        taskQueue,
        activities,
        maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
        maxHeartbeatThrottleInterval: '8s',
      }),
    ),
  ]);

  const stopped = new AbortController();
  const shutDown = () => {
    stopped.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const running = workers.map((worker) => worker.run().finally(shutDown));
  signal.addEventListener('abort', shutDown);
  if (signal.aborted) shutDown();
  try {
    await Promise.all([...running, onReady?.(), startUpkeep(host, identity), serveStarts(host, stopped.signal)]);
  } finally {
    shutDown();
    await Promise.allSettled(running);
  }
}
