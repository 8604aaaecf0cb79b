import type { Wait } from '../../domain/events.js';
import { RateLimited, willPass } from '../../forge/errors.js';
import { MustWait, type OpenRun } from '../open-run.js';

const SHORTEST_MS = 2000;
const LONGEST_MS = 120_000;
/** A run with a far deadline looks less often, so that all its looks fit in a small history. */
const MOST_LOOKS = 200;

/** How long to leave something alone that has been waited for this long. */
export const pauseAfter = (waitedMs: number, timeoutMs: number): number =>
  Math.ceil(Math.min(Math.max(waitedMs / 4, SHORTEST_MS), Math.max(LONGEST_MS, timeoutMs / MOST_LOOKS)));

function nextLook(run: OpenRun): number {
  const now = Date.now();
  const since = Date.parse(run.events.of('phase.started').at(-1)?.at ?? run.spec.startedAt);
  return now + pauseAfter(now - since, run.config.timeout);
}

/** Has the workflow run the phase again after a pause, and not before `notBefore`. */
export const lookAgain = (run: OpenRun, reason: Wait['reason'], message: string, notBefore?: string): MustWait =>
  lookAgainAt(run, reason, message, Math.max(nextLook(run), notBefore ? Date.parse(notBefore) : 0));

export const lookAgainBy = (run: OpenRun, reason: Wait['reason'], message: string, latest: number): MustWait =>
  lookAgainAt(run, reason, message, Math.min(nextLook(run), latest));

export function lookAgainAt(run: OpenRun, reason: Wait['reason'], message: string, until: number): MustWait {
  return new MustWait({ reason, message: run.redact(message), until: new Date(until).toISOString() });
}

/** The wait that a failure of the forge calls for, if it is one that will pass. */
export function waitOutForge(run: OpenRun, error: unknown): MustWait | undefined {
  if (!willPass(error)) return undefined;
  return lookAgain(run, 'remote', error.message, error instanceof RateLimited ? error.until : undefined);
}
