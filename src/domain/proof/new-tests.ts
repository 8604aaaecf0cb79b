// What the change's tests showed on the base's code.
import { total } from '../check.js';
import { isCaseOf, isNamed } from './declarations.js';
import { ownName, type Seen, suiteOf, without } from './roster.js';
import { COVERAGE_FELL_SHORT, DID_NOT_LOAD } from './signs.js';
import { isFileName } from './test-files.js';
import type { Sources } from './vanished.js';

export type NewTests =
  | { result: 'none' | 'passed' | 'unloadable' }
  /** `count` is 0 when the runner names and counts nothing. */
  | { result: 'failed'; count: number };

export function judgeNewTests(runs: { base: Seen[]; change: Seen[]; crossed: Seen[] }, sources: Sources): NewTests {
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
  const counted = (crossed.counts?.failed ?? 0) - (base.counts?.failed ?? 0) - (failing.length - named.length);
  if (named.length > 0 || counted > 0) return { result: 'failed', count: Math.max(named.length, counted) };

  const unexplained = ofTests(runs.crossed).filter(
    ({ result, failing, logTail }) => result !== 'passed' && failing.length === 0 && !COVERAGE_FELL_SHORT.test(logTail),
  );
  if (failing.length > 0 || unexplained.length > 0) {
    const didNotLoad = runs.crossed.some(({ result, logTail }) => result !== 'passed' && DID_NOT_LOAD.test(logTail));
    return didNotLoad ? { result: 'unloadable' } : { result: 'failed', count: 0 };
  }
  const ranFewer = change.counts && (!crossed.counts || total(crossed.counts) < total(change.counts));
  return { result: ranFewer ? 'unloadable' : 'passed' };
}
