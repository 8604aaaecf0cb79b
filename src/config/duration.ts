import parse from 'parse-duration';
import { GafferError } from '../domain/errors.js';

const NUMBER = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
const UNIT = '(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)';
const SECONDS = new RegExp(`^${NUMBER}$`);
// The library passes over what it does not understand, and would read "1,5h" as 15 hours.
const WITH_UNITS = new RegExp(String.raw`^(?:${NUMBER}\s*${UNIT}(?:,\s)?\s*)+$`, 'i');

export const DURATION_FORMS = '"90s", "10m", "1h30m", "2 hours" or a number of seconds';

/** Milliseconds, or undefined for what is no duration. */
export function readDuration(value: unknown): number | undefined {
  const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
  const spelled = SECONDS.test(text) ? `${text}s` : text;
  const ms = WITH_UNITS.test(spelled) ? Math.round(parse(spelled) ?? Number.NaN) : undefined;
  return Number.isSafeInteger(ms) ? ms : undefined;
}

/** Milliseconds. `name` is the flag or key to blame. */
export function parseDuration(value: unknown, name?: string): number {
  const ms = readDuration(value);
  if (ms !== undefined) return ms;
  const problem = `${JSON.stringify(value)} is not a duration. Write ${DURATION_FORMS}.`;
  throw new GafferError('invalid_input', name ? `${name}: ${problem}` : problem);
}
