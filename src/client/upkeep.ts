import { existsSync } from 'node:fs';
import { type Collection, GC_AGE, type Reconciliation } from '../domain/upkeep.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { Abortable } from './api.js';
import type { ClientContext } from './context.js';
import { writeBackFrom } from './marking.js';

export type { Checkup, Collection, Diagnosis, Reconciliation, Repair } from '../domain/upkeep.js';

export interface GcOptions {
  /** How long ago a run must have ended: a duration such as "7d", or a number of seconds. Default: 30 days. */
  olderThan?: string | number;
  dryRun?: boolean;
}

export async function reconcile(context: ClientContext, { signal }: Abortable = {}): Promise<Reconciliation> {
  const used = ['unreleased', 'boards'].some((name) => existsSync(context.home.path(name)));
  if (!used) return { examined: 0, done: [], unproven: [] };
  const [{ name }, { reconcile }, { runWorkflows }] = await Promise.all([
    context.server(),
    import('../upkeep/reconcile.js'),
    import('../temporal/run-workflows.js'),
  ]);
  // One try at starting the service serves the whole pass.
  let client: ReturnType<ClientContext['client']> | undefined;
  const connect = () => {
    client ??= context.client();
    return client;
  };
  const report = await reconcile(context.home, runWorkflows(name, connect), context.signal(signal));
  return { ...report, done: [...report.done, ...(await writeBackFrom(context, true))] };
}

export async function gc(
  context: ClientContext,
  { olderThan = GC_AGE, dryRun = false }: GcOptions = {},
): Promise<Collection> {
  const [{ parseDuration }, { collectGarbage }, { Works }] = await Promise.all([
    import('../config/duration.js'),
    import('../upkeep/gc.js'),
    import('../work/works.js'),
  ]);
  const cutOff = Date.now() - parseDuration(olderThan, '--older-than');
  return collectGarbage(new Works(context.home, captureEnvironment(context.env)), cutOff, dryRun);
}
