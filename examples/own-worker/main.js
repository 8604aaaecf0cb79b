// Hosts Gaffer in a worker process of your own: your runtime, connection, bundle and interceptors.
//   TEMPORAL_ADDRESS=… node examples/own-worker/main.js REPO...
// Whoever reaches that Temporal can run code in those repositories, as this user.
import { fileURLToPath } from 'node:url';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection, Worker } from '@temporalio/worker';
import { createActivities, runWorker } from 'gaffer/worker';

const { connectionOptions, namespace } = loadClientConnectConfig();
const connection = await NativeConnection.connect(connectionOptions);
const workflowsPath = fileURLToPath(new URL('workflows.js', import.meta.url));

const stopping = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stopping.abort());

// Gaffer's workflows, and the activities that they need beside them.
const worker = await Worker.create({
  connection,
  namespace,
  taskQueue: 'gaffer',
  workflowsPath,
  interceptors: { workflowModules: [workflowsPath] },
  activities: await createActivities({ connection }),
});

// The activities that touch repositories and agents, on this host's own task queues.
await worker.runUntil(
  runWorker({
    connection,
    workflows: false,
    repos: process.argv.slice(2),
    signal: stopping.signal,
    onReady: () => console.log('Ready.'),
  }),
);
await connection.close();
