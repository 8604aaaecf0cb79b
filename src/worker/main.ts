import { startSpawner } from '../spawn/index.js';
import { Home } from '../store/home.js';
import { runWorker } from './index.js';
import { installRuntime } from './telemetry.js';

const stopping = new AbortController();
for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort());
startSpawner();
const home = new Home(process.env);
const closeLog = installRuntime(home, process.env);
// The service's worker serves the embedded Temporal whatever profile has been written since the service chose it.
const env = process.argv.includes('--local')
  ? { ...process.env, TEMPORAL_ADDRESS: '', TEMPORAL_NAMESPACE: '' }
  : process.env;
const onRegistered = () => process.chdir(home.path('service'));
void runWorker({ env, foreground: false, signal: stopping.signal, onRegistered })
  .then(closeLog)
  .then(() => process.exit(0));
