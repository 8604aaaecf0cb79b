import { setTimeout as sleep } from 'node:timers/promises';
import { RateLimited } from '../errors.js';

export interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
}

/** What GitHub asks of a client that it has limited without saying for how long. */
const DEFAULT_LIMIT_MS = 60_000;

/** A limit is the token's, so what one run in this process learns holds back the others. In epoch milliseconds. */
const limitedUntil = new Map<string, number>();
const lastWrite = new Map<string, number>();

/** The rate limit of one token at one server. */
export class Limit {
  constructor(
    private readonly server: string,
    private readonly account: string,
  ) {}

  /** Throws `RateLimited` while no request may be sent. */
  assertClear(): void {
    const until = limitedUntil.get(this.account) ?? 0;
    if (Date.now() < until) throw new RateLimited(this.server, new Date(until).toISOString());
  }

  /** Waits until `gapMs` after the token's last write, whichever run made that. */
  async awaitTurnToWrite(gapMs: number, signal?: AbortSignal): Promise<void> {
    const turn = Math.max(Date.now(), (lastWrite.get(this.account) ?? 0) + gapMs);
    lastWrite.set(this.account, turn);
    await sleep(turn - Date.now(), undefined, { signal });
  }

  /** Notes a reply that went through, which may have been the last one allowed. */
  noteSuccess(reply: Reply): void {
    const wait = untilReset(reply);
    if (wait !== undefined) this.#hold(wait);
  }

  /** Answers with the limit that a refusal tells of, if it is one. */
  noteRefusal(reply: Reply, message: string): RateLimited | undefined {
    const wait = limitedFor(reply, message);
    return wait === undefined ? undefined : new RateLimited(this.server, this.#hold(wait));
  }

  #hold(ms: number): string {
    const until = Date.now() + ms;
    limitedUntil.set(this.account, until);
    return new Date(until).toISOString();
  }
}

function limitedFor(reply: Reply, message: string): number | undefined {
  // GitHub's limit on new content passes for a mistake in the request.
  const tooQuick = reply.status === 422 && /submitted too quickly/i.test(message);
  if (!tooQuick && reply.status !== 403 && reply.status !== 429) return undefined;
  const retryAfter = Number(reply.headers['retry-after']) * 1000;
  if (retryAfter >= 0) return retryAfter;
  // A secondary limit may show in the message alone.
  const limited = tooQuick || isSpent(reply) || reply.status === 429 || /rate limit/i.test(message);
  return untilReset(reply) ?? (limited ? DEFAULT_LIMIT_MS : undefined);
}

const isSpent = ({ headers }: Reply): boolean => headers['x-ratelimit-remaining'] === '0';

function untilReset(reply: Reply): number | undefined {
  const { date, 'x-ratelimit-reset': reset } = reply.headers;
  // The reset time is on the server's clock, which need not agree with ours.
  const wait = Number(reset) * 1000 - (Date.parse(String(date)) || Date.now());
  return isSpent(reply) && !Number.isNaN(wait) ? Math.max(wait, 1000) : undefined;
}
