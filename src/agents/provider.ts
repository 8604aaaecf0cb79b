import type { TurnEnd } from '../domain/turn.js';
import type { Driver } from './adapter.js';

/** A model request that went wrong, as the agent reports it. */
export interface ProviderError {
  /** The HTTP status. Null when the provider gave no answer, and undefined when the agent does not say. */
  status?: number | null;
  message: string;
  /** The provider's response, where the message leaves out its error code. */
  body?: string;
  /** When a rate limit lifts, in milliseconds since the epoch. */
  resetAt?: number;
}

/** Trouble that outlasts either of these is waited out by the workflow, with no process alive. */
const RETRIES = 6;
const RETRY_FOR_MS = 30_000;

const PAYMENT_REQUIRED = 402;
/** Anthropic's "overloaded". It lasts longer than is worth retrying, and passes like a rate limit. */
const OVERLOADED = 529;

/**
 * An empty account comes as a 400 from Anthropic and a 429 from OpenAI, so only the error's text tells.
 * "Exceeded your current quota" is not here, since Google says that of a limit by the minute.
 */
const NO_CREDIT = [
  /insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|organization_usage_limit_exceeded|usage_not_included/,
  /credit balance is too low/i,
  // Codex replaces the provider's code with words of its own, and calls all of these a usage limit.
  /^Quota exceeded\. Check your plan|workspace is out of credits|hit your spend cap|^To use Codex with your ChatGPT plan/i,
];

/** How the agents, and the libraries under them, word a request that got no answer. */
const NO_ANSWER =
  /\bE(CONN[A-Z]+|NOTFOUND|AI_AGAIN|TIMEDOUT|\w+UNREACH)\b|fetch failed|connection error|cannot connect|stream disconnected|request timed out/i;

export function endFor({ status, message, body = '', resetAt }: ProviderError): TurnEnd {
  const isUnpaid = status === PAYMENT_REQUIRED || NO_CREDIT.some((words) => words.test(`${message}\n${body}`));
  if (isUnpaid) return { result: 'no_credit', message };
  if (status === 401 || status === 403) return { result: 'auth_failed', message };
  if (status === 429 || status === OVERLOADED) {
    return { result: 'rate_limited', message, resetAt: resetAt ? new Date(resetAt).toISOString() : undefined };
  }
  const isOutage = status === undefined ? NO_ANSWER.test(message) : status === null || status === 408 || status >= 500;
  return { result: isOutage ? 'unavailable' : 'failed', message };
}

/** Some agents come to rest after half a reply, as if it were whole. */
export const CUT_OFF: TurnEnd = { result: 'failed', message: "The model's reply was cut off at its output limit." };

/** Lets an agent retry a request, for as long as that can help. */
export class Retries {
  #since = 0;

  constructor(private readonly driver: Driver) {}

  /** A request's first retry is `attempt` 1. */
  allow(error: ProviderError, attempt: number): void {
    if (attempt === 1) this.#since = Date.now();
    const end = endFor(error);
    // Agents renew an expired login on their first retry.
    const most = error.status === 429 || end.result === 'no_credit' ? 0 : end.result === 'auth_failed' ? 1 : RETRIES;
    if (attempt > most || (this.#since && Date.now() - this.#since > RETRY_FOR_MS)) this.driver.giveUp(end);
    else this.driver.emit({ type: 'notice', message: `Retrying: ${error.message}` });
  }
}

/** The reset time behind an agent's wait before its first retry. A wait of a few seconds is only its own backoff. */
export const resetAfter = (delayMs: number): number | undefined => (delayMs > 3000 ? Date.now() + delayMs : undefined);
