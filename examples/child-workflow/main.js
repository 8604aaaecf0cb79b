// Runs a workflow of your own that has Gaffer's runs as its children. A Gaffer worker must have opened the repositories.
//   TEMPORAL_ADDRESS=… node examples/child-workflow/main.js "what to do" REPO...
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { NativeConnection, Worker } from '@temporalio/worker';

const [prompt, ...repos] = process.argv.slice(2);
const { connectionOptions, namespace } = loadClientConnectConfig();
const connection = await NativeConnection.connect(connectionOptions);
const taskQueue = 'roll-out';
const workflowsPath = fileURLToPath(new URL('workflows.js', import.meta.url));

const worker = await Worker.create({ connection, namespace, taskQueue, workflowsPath });
const results = await worker.runUntil(
  new Client({ connection, namespace }).workflow.execute('rollOut', {
    args: [{ repos, task: { id: 'ROLL-1', prompt } }],
    taskQueue,
    workflowId: `roll-out-${randomUUID()}`,
  }),
);
console.log(JSON.stringify(results, null, 2));
await connection.close();
