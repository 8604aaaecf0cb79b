import { DefaultLogger, Runtime } from '@temporalio/worker';
import type { Home } from '../store/home.js';

/** Sets up the SDK's runtime for a worker process, once, before it connects. */
export function installRuntime(_home: Home, _env: NodeJS.ProcessEnv): void {
  Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
}
