import { Home } from '../store/home.js';
import { runWorker } from './index.js';
import { installRuntime } from './telemetry.js';

const stopping = new AbortController();
for (const name of ['SIGTERM', 'SIGINT']) process.on(name, () => stopping.abort());
const closeLog = installRuntime(new Home(process.env), process.env);
// The service's worker serves the embedded Temporal whatever profile has been written since the service chose it.
const env = process.argv.includes('--local')
  ? { ...process.env, TEMPORAL_ADDRESS: '', TEMPORAL_NAMESPACE: '' }
  : process.env;
await runWorker({ env, foreground: false, signal: stopping.signal });
await closeLog();
process.exit(0);
