// A forge takes no lease. So a host stops calling it once its run may have been given to another.
import { ForgeUnavailable } from '../../forge/errors.js';
import type { OpenRun } from '../open-run.js';

/** By run: when this process last had word from Temporal that the run is its own. */
const lastWord = new Map<string, number>();

export const noteContact = (id: string, at = Date.now()): void => void lastWord.set(id, at);

export const forgetContact = (id: string): void => void lastWord.delete(id);

export const hadContactSince = (id: string, time: number): boolean => (lastWord.get(id) ?? 0) > time;

/** Throws a fault that the delivery waits out. */
export function assertInContact({ spec, config }: Pick<OpenRun, 'spec' | 'config'>): void {
  const { host_timeout: timeout = Number.POSITIVE_INFINITY } = config;
  if (!spec.lease || Date.now() - (lastWord.get(spec.id) ?? 0) < timeout) return;
  throw new ForgeUnavailable(
    'The forge',
    `${spec.host} has lost touch with Temporal, and calls it no more until that is back.`,
  );
}
