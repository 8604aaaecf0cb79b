import { NativeConnection } from '@temporalio/worker';
import { captureEnvironment } from '../run/environment/capture.js';
import { Home } from '../store/home.js';
import { runWorker } from './index.js';
import { chooseServer } from './server-choice.js';
import { LOCAL } from './service/options.js';
import { embeddedAddress, markWorkerReady, registerWorker } from './service/worker-record.js';
import { installRuntime } from './telemetry.js';

const home = new Home(process.env);
const server = process.argv.includes('--local')
  ? { name: LOCAL, namespace: 'default' }
  : await chooseServer(process.env);
await registerWorker(home.dir, { server: server.name, foreground: false });

const stopping = new AbortController();
for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort());
installRuntime(home, process.env);
const connection = await NativeConnection.connect(server.connection ?? { address: embeddedAddress(home.dir, LOCAL) });
await runWorker({
  connection,
  namespace: server.namespace,
  home,
  server: server.name,
  env: captureEnvironment(process.env),
  coders: Number.POSITIVE_INFINITY,
  signal: stopping.signal,
  onReady: () => markWorkerReady(home.dir),
});
process.exit(0);
