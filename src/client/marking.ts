import type { Repair } from '../domain/upkeep.js';
import { namesIn } from '../files/records.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { ClientContext } from './context.js';

/** Does the write-back that is due, with the caller's own credentials. Most homes have none, and load nothing for it. */
export async function writeBackFrom(context: ClientContext, online: boolean): Promise<Repair[]> {
  if (namesIn(context.home.path('write-back')).length === 0) return [];
  const { writeBack } = await import('../board/write-back.js');
  return writeBack(context.home, captureEnvironment(context.env), { online, signal: context.signal() });
}

/** For a call that may have landed work. The worker would get to it within minutes. */
export async function markLanded(context: ClientContext, online = false): Promise<void> {
  for (const { message } of await writeBackFrom(context, online)) context.notice(message);
}
