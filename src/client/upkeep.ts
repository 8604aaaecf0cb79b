import { existsSync } from 'node:fs';
import { type Checkup, type Collection, GC_AGE, type Reconciliation } from '../domain/upkeep.js';
import type { Abortable } from './api.js';
import type { Session } from './session.js';

export type { Checkup, Collection, Diagnosis, Reconciliation, Repair } from '../domain/upkeep.js';

export interface GcOptions {
  /** How long ago a run must have ended: a duration such as "7d", or a number of seconds. Default: 30 days. */
  olderThan?: string | number;
  dryRun?: boolean;
}

export interface UpkeepCalls {
  /** Makes one reconciliation pass over this home, from this process. What needs no answer from Temporal is done without one. */
  reconcile(options?: Abortable): Promise<Reconciliation>;
  /** Removes the files of old ended runs, and those of their branches that were merged. */
  gc(options?: GcOptions): Promise<Collection>;
  /** Looks at all that a run in a repository depends on, and changes nothing. */
  doctor(options?: { repo?: string; config?: string }): Promise<Checkup>;
}

export const upkeepCalls = (session: Session): UpkeepCalls => ({
  async reconcile({ signal } = {}) {
    const used = ['unreleased', 'boards'].some((name) => existsSync(session.home.path(name)));
    if (!used) return { examined: 0, done: [], unproven: [] };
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

  async gc({ olderThan = GC_AGE, dryRun = false } = {}) {
    const [{ parseDuration }, { collectGarbage }] = await Promise.all([
      import('../domain/duration.js'),
      import('../run/upkeep/gc.js'),
    ]);
    return collectGarbage(session.home, Date.now() - parseDuration(olderThan, '--older-than'), dryRun);
  },

  doctor: async (options = {}) => (await import('./doctor.js')).doctor(session, options),
});
