// A check's exit status is not the last word on it: its tests are.
import { type CheckRun, failures } from '../check.js';
import { GAVE_UP } from './signs.js';

/** `*` stands for any text. A pattern may leave out the file and the suites in front of a test's name. */
function isKnown(patterns: string[], name: string): boolean {
  const source = (pattern: string) => pattern.replace(/[$()+.?[\\\]^{|}]/g, '\\$&').replace(/\*+/g, '.*');
  return patterns.some((pattern) => new RegExp(`(?:^|::| [>›] |\\.)${source(pattern)}$`).test(name));
}

export interface Excuses {
  patterns: string[];
  /** The tests that fail on the base. Absent for the base itself, and in a merge, whose tasks have each been held to it. */
  onBase?: string[];
  logTail: string;
}

/** Fails a check whose log or report has a failing test, and passes one whose only failures are known. */
export function byItsTests(check: CheckRun, { patterns, onBase, logTail }: Excuses): CheckRun {
  const { result, exitCode, counts, failing } = check;
  // A runner's totals know of reruns, which the lines of single failures do not.
  const hasFailed = counts ? counts.failed + counts.errored > 0 : failing.length > 0;
  if (result === 'error' || !hasFailed) return check;
  const isExcused =
    failures(check) === failing.length &&
    !GAVE_UP.test(logTail) &&
    failing.every(({ name }) => isKnown(patterns, name) && (onBase?.includes(name) ?? true));
  return { ...check, result: isExcused ? 'passed' : 'failed', exitCode, error: null };
}

/** The line of gaffer.toml that would excuse a check's failures, if they are all named. */
export const knownFailuresLine = (check: CheckRun): string | undefined =>
  check.failing.length > 0 && failures(check) === check.failing.length && check.counts?.passed !== 0
    ? `known_failures = [${check.failing.map(({ name }) => JSON.stringify(name)).join(', ')}]`
    : undefined;
