import { GafferError } from '../domain/errors.js';
import type { EndedRun } from '../domain/run.js';
import type { SettleOptions } from '../run/delivery/settle.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';
import { markLanded } from './marking.js';
import { runToChange } from './naming.js';

export type { SettleOptions };

export interface SettleCalls {
  /**
   * Adds a settlement to an `unresolved` run, whose outcome stays as it is. Work that has landed is `integrated`,
   * whatever the action. `discard` takes any ended run. Otherwise throws `refused` for any other run, and when a merge
   * does not pass the checks.
   */
  settle(run: string, options?: SettleOptions): Promise<EndedRun>;
}

export const settleCalls = (context: ClientContext): SettleCalls => ({
  async settle(name, { action, base, signal } = {}) {
    const run = await runToChange(context, name);
    const { id, host, settlement } = await run.status();
    if (!(run instanceof LocalRun)) throw new GafferError('elsewhere', `Run ${id} can be settled only on ${host}.`);
    if (!settlement) await settle(context, run, { action, base, signal: context.signal(signal) });
    await markLanded(context, true);
    return run.folder.view() as EndedRun;
  },
});

async function settle(context: ClientContext, run: LocalRun, options: SettleOptions): Promise<void> {
  const { settleRun } = await import('../run/delivery/settle.js');
  // The outcome is written a moment before the ending is complete.
  if (run.folder.has('outcome')) await run.result(options);
  const env = captureEnvironment(context.env);
  await settleRun(run.folder, env, {
    ...options,
    notice: context.notice,
  });
}
