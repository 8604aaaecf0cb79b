import type { Wait } from '../../domain/events.js';
import { clip } from '../../domain/text.js';
import { clock, duration, facts } from '../../domain/words.js';
import { oneLine } from './text.js';

export * from '../../domain/words.js';

const DAY_MS = 86_400_000;

/** Only the first sentence, since the rest may be advice for a run that has ended. */
export const sentBack = (message: string): string =>
  `sent back to the coder: ${clip(oneLine(message).replace(/(?<=\.) [A-Z].*/, ''), 200)}`;

/** Only a rate limit has an end. For other waits `until` is merely the next poll. */
export function waiting({ reason, message, until }: Wait, now: number): string {
  const left = reason === 'rate_limit' && until ? Date.parse(until) - now : 0;
  const day = until && left >= DAY_MS ? `${new Date(until).toDateString().slice(0, 10)} ` : '';
  return facts(oneLine(message), until && left > 0 && `until ${day}${clock(until)} (${duration(left)})`);
}
