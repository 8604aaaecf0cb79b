import type { CheckRun, Counts } from '../check.js';
import { COVERAGE_FELL_SHORT, DID_NOT_LOAD } from './signs.js';
import { isFileName } from './test-files.js';

/** The tests of one check that did not fail, as far as its report or log names them. */
export interface Roster {
  passed: string[];
  skipped: string[];
}

/** All that is known of one check's tests on one commit. */
export interface Seen extends Pick<CheckRun, 'name' | 'result' | 'error' | 'counts' | 'failing'>, Roster {
  logTail: string;
}

/** Whether its tests passed. Probes, or tests that are left out, lower the coverage, and that is no failure of a test. */
export const passes = ({ result, failing, logTail }: Seen): boolean =>
  result === 'passed' || (result === 'failed' && failing.length === 0 && COVERAGE_FELL_SHORT.test(logTail));

/** Whether it failed as it ran its tests, and not before, nor by a timeout or a signal. */
export const failsInTests = (check: Seen): boolean =>
  check.result === 'failed' &&
  check.name !== 'setup' &&
  !passes(check) &&
  (check.failing.some(({ name }) => !isFileName(name)) || !DID_NOT_LOAD.test(check.logTail));

/** The tests of several checks together, since a test may move from one to another. */
export interface Suite extends Roster {
  counts: Counts | null;
  /** The tests whose failure made a check fail. */
  red: { names: string[]; count: number };
  failing: string[];
  /** Whether every test that passed is named. */
  isNamed: boolean;
}

export function suiteOf(checks: Seen[]): Suite {
  const counted = checks.filter(({ counts }) => counts);
  const sum = (status: keyof Counts) => counted.reduce((total, { counts }) => total + (counts?.[status] ?? 0), 0);
  const failed = checks.filter(({ result }) => result !== 'passed');
  return {
    red: {
      names: failed.flatMap(({ failing }) => failing.map(({ name }) => name)),
      count: failed.reduce((total, { counts }) => total + (counts?.failed ?? 0), 0),
    },
    counts:
      counted.length > 0
        ? { passed: sum('passed'), failed: sum('failed'), errored: sum('errored'), skipped: sum('skipped') }
        : null,
    // pytest lists a test as passed although one of its subtests failed.
    passed: checks.flatMap(({ passed, failing }) =>
      passed.filter((name) => !(name.includes('.py::') && failing.some((test) => test.name === name))),
    ),
    skipped: checks.flatMap(({ skipped }) => skipped),
    failing: checks.flatMap(({ failing }) => failing.map(({ name }) => name)),
    isNamed: counted.length > 0 && counted.every(({ counts, passed }) => passed.length >= (counts?.passed ?? 0)),
  };
}

/** A test's own name, which stays the same when it moves to another file, suite or line. */
export function ownName(name: string): string {
  if (isFileName(name)) return name.slice(name.lastIndexOf('/') + 1);
  const doctest = /^\S+\.rs - (.*?) ?\(line \d+\)/.exec(name);
  return (doctest?.[1] ?? name).split(/ [>›] |::/).at(-1) ?? name;
}

/** What is left of `items` when each of `others` has taken away one that has the same key. */
export function without<T>(items: T[], others: T[], keyOf: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(keyOf(item)) ?? 0;
    left.set(keyOf(item), count - 1);
    return count <= 0;
  });
}
