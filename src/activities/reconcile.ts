import { Context, log } from '@temporalio/activity';
import { clip } from '../domain/text.js';
import type { Reconciliation } from '../domain/upkeep.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { reconcile } from '../upkeep/reconcile.js';
import { heartbeating } from './context.js';
import type { Host } from './types.js';

const ENTRIES_IN_HISTORY = 100;

export const reconcileActivities = ({ home, client, server }: Host) => ({
  async reconciliation(): Promise<Reconciliation> {
    const workflows = runWorkflows(server, async () => client);
    const { examined, done, unproven } = await heartbeating(
      () => ({ host: home.host }),
      () => reconcile(home, workflows, Context.current().cancellationSignal),
    );
    for (const { run, message } of done) log.info(message, { run });
    for (const { run, message } of unproven) log.warn(message, { run });
    return { examined, done: forHistory(done), unproven: forHistory(unproven) };
  },
});

const forHistory = <T extends { message: string }>(entries: T[]): T[] =>
  entries.slice(0, ENTRIES_IN_HISTORY).map((entry) => ({ ...entry, message: clip(entry.message, 1000) }));
