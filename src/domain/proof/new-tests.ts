// What the change's tests showed on the base's code.
import { total } from '../check.js';
import { plural } from '../text.js';
import { type Declared, isCaseOf, isNamed } from './declarations.js';
import type { Runs } from './losses.js';
import { ownName, type Seen, suiteOf, without } from './roster.js';
import { COVERAGE_FELL_SHORT, DID_NOT_LOAD } from './signs.js';
import { isFileName } from './test-files.js';
import type { Sources } from './vanished.js';

export type NewTests =
  | { result: 'none' | 'passed' | 'unknown' }
  /** `isMixed` if a new test did load. */
  | { result: 'unloadable'; isMixed?: true }
  /** `count` is 0 when the runner names and counts nothing. `isMixed` if it takes in an edited test of the base. */
  | { result: 'failed'; count: number; isMixed?: true };

export function judgeNewTests(runs: { base: Seen[]; change: Seen[]; crossed: Seen[] }, sources: Sources): NewTests {
  // A run that timed out, or was killed, proves nothing.
  if (runs.crossed.some(({ result, error }) => result === 'error' && error?.kind !== 'not_found'))
    return { result: 'unknown' };
  // The set-up failed there, and stands in for the checks.
  if (runs.crossed.some(({ name }) => !runs.change.some((check) => check.name === name)))
    return { result: 'unloadable' };
  // Beside a check that counts tests, one that does not is a build or a type check, whose failure proves no test.
  const counting = runs.change.filter(({ counts }) => counts).map(({ name }) => name);
  const ofTests = (checks: Seen[]) => checks.filter(({ name }) => counting.length === 0 || counting.includes(name));
  const base = suiteOf(ofTests(runs.base));
  const change = suiteOf(ofTests(runs.change));
  const crossed = suiteOf(ofTests(runs.crossed));

  // A test that was red on the base already is the change's only if the change wrote it anew.
  const edited = [...sources.altered];
  const stillRed = base.failing.filter((name) => !edited.some((test) => isNamed(test, name) || isCaseOf(test, name)));
  const failing = without(crossed.failing, stillRed, ownName);
  const named = failing.filter((name) => !isFileName(name));
  // One that is skipped or red on the change too shows nothing.
  const unmended = new Set([...change.skipped, ...change.failing].map(ownName));
  if (named.length > 0 && named.every((name) => unmended.has(ownName(name)))) return { result: 'passed' };
  const counted = (crossed.counts?.failed ?? 0) - (base.counts?.failed ?? 0) - (failing.length - named.length);
  if (named.length > 0 || counted > 0) {
    const isMixed = edited.some((test) => named.some((name) => isNamed(test, name)));
    return { result: 'failed', count: Math.max(named.length, counted), ...(isMixed && { isMixed }) };
  }

  const isMixed = sources.fresh.some((test) => isAmong(crossed.passed, test));
  const unloadable: NewTests = { result: 'unloadable', ...(isMixed && { isMixed }) };
  const unexplained = ofTests(runs.crossed).filter(
    ({ result, failing, logTail }) => result !== 'passed' && failing.length === 0 && !COVERAGE_FELL_SHORT.test(logTail),
  );
  if (failing.length > 0 || unexplained.length > 0) {
    const didNotLoad = runs.crossed.some(({ result, logTail }) => result !== 'passed' && DID_NOT_LOAD.test(logTail));
    return didNotLoad ? unloadable : { result: 'failed', count: 0 };
  }
  const ranFewer = change.counts && (!crossed.counts || total(crossed.counts) < total(change.counts));
  return ranFewer ? unloadable : { result: 'passed' };
}

/** JUnit puts a test's parameters behind its name, and Rust that it should panic. */
const isAmong = (names: string[], test: Declared): boolean =>
  names.some(
    (name) => isNamed(test, name) || isCaseOf(test, name) || isNamed(test, name.replace(/[({].*| - should panic$/, '')),
  );

/** The change's new tests that are not seen to pass: they are skipped, expected to fail, or never found by the runner. */
export function skippedAmongNew({ base, change }: Runs, { fresh }: Sources): string[] {
  const [before, after] = [base && suiteOf(base), suiteOf(change)];
  const titles = (tests: Sources['fresh']) => tests.map(({ title }) => title);
  if (after.isNamed) {
    const newlySkipped = without(after.skipped, before?.skipped ?? [], String);
    // A title that is put together as the test runs may not be found, though it ran.
    const isUnseen = (test: Declared) => !/[$%]/.test(test.title) && !isAmong(after.passed, test);
    return titles(fresh.filter((test) => isUnseen(test) || isAmong(newlySkipped, test)));
  }
  const declared = titles(fresh.filter(({ skipped }) => skipped));
  if (!before?.counts || !after.counts || fresh.length === 0) return declared;
  // A skip may hang on a condition that does not hold here.
  const more = after.counts.skipped - before.counts.skipped;
  if (more <= 0) return [];
  return declared.length > 0 ? declared : [`${plural(more, 'test')} that the log does not name`];
}
