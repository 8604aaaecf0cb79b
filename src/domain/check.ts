export interface Counts {
  passed: number;
  failed: number;
  errored: number;
  skipped: number;
}

export interface FailingTest {
  name: string;
  message: string;
}

export interface CheckError {
  kind: 'not_found' | 'not_executable' | 'signal' | 'timeout' | 'launch' | 'output_limit';
  message: string;
}

export type CheckResult =
  /** A failing test overrules an exit of 0, and `known_failures` any other. */
  | { result: 'passed' | 'failed'; exitCode: number; error: null }
  | { result: 'error'; exitCode: null; error: CheckError };

/** One check on one commit. */
export type CheckRun = CheckResult & {
  name: string;
  command: string;
  severity: 'blocking' | 'advisory';
  counts: Counts | null;
  failing: FailingTest[];
  /** The same check's result on the base commit. */
  baseline: CheckResult['result'] | null;
  log: string;
  /** The last lines of that log, without secrets, if the check did not pass. */
  logEnd?: string;
  /** The logs of failed attempts before this one. */
  earlierLogs: string[];
  durationMs: number;
};

export const blocks = (check: CheckRun): boolean => check.severity === 'blocking' && check.result !== 'passed';

export const total = (counts: Counts): number => counts.passed + counts.failed + counts.errored + counts.skipped;

/** How many tests failed. A check keeps the names of only the first of them. */
export const failures = ({ counts, failing }: Pick<CheckRun, 'counts' | 'failing'>): number =>
  Math.max(failing.length, counts ? counts.failed + counts.errored : 0);

/** "passed (12/12 tests)", "failed with exit 1 (3 of 12 failed)", or the error's own words. */
export function describeResult({ result, exitCode, error, counts }: CheckRun): string {
  if (result === 'error') return error.message;
  const verdict =
    result === 'passed' ? 'passed' : exitCode === 0 ? 'failed, though it exited 0' : `failed with exit ${exitCode}`;
  if (!counts) return verdict;
  const [failed, ran] = [counts.failed + counts.errored, total(counts) - counts.skipped];
  const tests = result === 'passed' && failed === 0 ? `${ran}/${ran} tests` : `${failed} of ${ran} failed`;
  return `${verdict} (${tests}${counts.skipped > 0 ? `, ${counts.skipped} skipped` : ''})`;
}
