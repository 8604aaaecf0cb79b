import type { TurnEnd } from '../domain/turn.js';
import type { Driver } from './adapter.js';

/** A model request that went wrong, as the agent reports it. */
export interface ProviderError {
  /** The HTTP status, where there was a response. */
  status?: number | null;
  message: string;
  /** When a rate limit lifts, in milliseconds since the epoch. */
  resetAt?: number;
}

/** With the agents' own backoff, this rides out about half a minute of trouble. */
const RETRIES = 6;
/** Anthropic's "overloaded". It lasts longer than is worth retrying, and passes like a rate limit. */
const OVERLOADED = 529;

export function endFor({ status, message, resetAt }: ProviderError): TurnEnd {
  if (status === 401 || status === 403) return { result: 'auth_failed', message };
  if (status !== 429 && status !== OVERLOADED) return { result: 'failed', message };
  return { result: 'rate_limited', message, resetAt: resetAt ? new Date(resetAt).toISOString() : undefined };
}

/** Lets an agent retry a request, the first time being `attempt` 1, unless that cannot help. */
export function onRetry(driver: Driver, error: ProviderError, attempt: number): void {
  const end = endFor(error);
  // Agents renew an expired login on their first retry.
  const allowed = error.status === 429 ? 0 : end.result === 'auth_failed' ? 1 : RETRIES;
  if (attempt > allowed) driver.giveUp(end);
  else driver.emit({ type: 'notice', message: `Retrying: ${error.message}` });
}

/** The reset time behind an agent's wait before its first retry. A wait of a few seconds is only its own backoff. */
export const resetAfter = (delayMs: number): number | undefined => (delayMs > 3000 ? Date.now() + delayMs : undefined);
