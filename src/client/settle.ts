import { GafferError, invalidInput } from '../domain/errors.js';
import type { EndedRun } from '../domain/run.js';
import type { SettleOptions } from '../run/delivery/settle.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { latestOf } from '../store/succession.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';
import { markLanded } from './marking.js';
import { runToChange } from './naming.js';

export type { SettleOptions };

export async function settle(
  context: ClientContext,
  name: string,
  { action, base, signal }: SettleOptions = {},
): Promise<EndedRun> {
  if (action !== undefined && action !== 'discard') {
    throw invalidInput(`settle(): "action" can only be "discard". To land the work, use merge().`);
  }
  const named = await runToChange(context, name);
  if (!(named instanceof LocalRun)) {
    throw new GafferError('elsewhere', `Run ${named.id} can be settled only on ${(await named.status()).host}.`);
  }
  const run = new LocalRun(context, latestOf(named.folder));
  const options = { action, base, signal: context.signal(signal) };
  // The outcome is written a moment before the ending is complete.
  if (run.folder.has('outcome')) await run.result(options);
  const { settleRun } = await import('../run/delivery/settle.js');
  await settleRun(run.folder, captureEnvironment(context.env), options, context.notice);
  await markLanded(context, true);
  return (await run.status()) as EndedRun;
}
