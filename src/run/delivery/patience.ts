import type { Wait } from '../../domain/events.js';
import { MustWait, type OpenRun } from '../open-run.js';

const SHORTEST_MS = 2000;
const LONGEST_MS = 120_000;
/** A run with a far deadline looks less often, so that all its looks fit in a small history. */
const MOST_LOOKS = 200;

/** How long to leave something alone that has been waited for this long. */
export const pauseAfter = (waitedMs: number, timeoutMs: number): number =>
  Math.ceil(Math.min(Math.max(waitedMs / 4, SHORTEST_MS), Math.max(LONGEST_MS, timeoutMs / MOST_LOOKS)));

/** Has the workflow run the delivery again after a pause, and not before `notBefore`. */
export function lookAgain(run: OpenRun, reason: Wait['reason'], message: string, notBefore?: string): MustWait {
  const now = Date.now();
  const since = Date.parse(run.events.of('phase.started').at(-1)?.at ?? run.spec.startedAt);
  const until = Math.max(now + pauseAfter(now - since, run.config.timeout), notBefore ? Date.parse(notBefore) : 0);
  return lookAgainAt(run, reason, message, until);
}

export function lookAgainAt(run: OpenRun, reason: Wait['reason'], message: string, until: number): MustWait {
  return new MustWait({ reason, message: run.redact(message), until: new Date(until).toISOString() });
}
