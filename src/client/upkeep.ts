import { existsSync } from 'node:fs';
import type { Reconciliation } from '../domain/upkeep.js';
import type { Abortable } from './api.js';
import type { Session } from './session.js';

export type { Checkup, Collection, Diagnosis, Reconciliation, Repair } from '../domain/upkeep.js';

export interface UpkeepCalls {
  /** Makes one reconciliation pass over this home, from this process. What needs no answer from Temporal is done without one. */
  reconcile(options?: Abortable): Promise<Reconciliation>;
}

export const upkeepCalls = (session: Session): UpkeepCalls => ({
  async reconcile({ signal } = {}) {
    if (!existsSync(session.home.path('unreleased'))) return { examined: 0, done: [], unproven: [] };
    const [{ name }, { reconcile }, { runWorkflows }] = await Promise.all([
      session.server(),
      import('../run/upkeep/reconcile.js'),
      import('../activities/run-workflows.js'),
    ]);
    // One try at starting the service serves the whole pass.
    let client: ReturnType<Session['client']> | undefined;
    const connect = () => {
      client ??= session.client();
      return client;
    };
    return reconcile(session.home, runWorkflows(name, connect), session.signal(signal));
  },
});
