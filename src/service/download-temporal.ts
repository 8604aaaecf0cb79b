// Has Temporal's SDK download the `temporal` program into the folder given as the argument. The SDK offers that only
// as part of starting a throwaway server, which also proves that the program runs. This is a process of its own
// because the SDK's runtime is a singleton that takes over signals.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Runtime } from '@temporalio/worker';
import { LOOPBACK } from './server-record.js';

const sdk = JSON.parse(readFileSync(createRequire(import.meta.url).resolve('@temporalio/worker/package.json'), 'utf8'));
const runtime = Runtime.instance();
const server = await runtime.createEphemeralServer({
  type: 'dev-server',
  exe: {
    type: 'cached-download',
    downloadDir: process.argv[2] ?? null,
    version: 'default',
    ttl: 86_400_000,
    sdkName: 'sdk-typescript',
    sdkVersion: sdk.version,
  },
  namespace: 'default',
  ip: LOOPBACK,
  port: null,
  ui: false,
  uiPort: null,
  dbFilename: null,
  log: { format: 'pretty', level: 'warn' },
  extraArgs: [],
  startupTimeout: 60_000,
});
await runtime.shutdownEphemeralServer(server);
