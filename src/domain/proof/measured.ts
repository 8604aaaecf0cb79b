import type { CodeEvidence } from './gaps.js';
import { failuresIn, type Loss, lossesOf, type Runs, type Touched } from './losses.js';
import type { NewTests } from './new-tests.js';
import type { ChangedAssertion, Proof } from './proof.js';
import { passes, type Seen, suiteOf, without } from './roster.js';
import type { Stray } from './strays.js';

/** All that the proof of one commit found. */
export interface Measured {
  baseTests: Proof['baseTests'];
  /** How many of the base's tests pass on the change, if they can be counted. */
  passing: number | null;
  losses: Loss[];
  newTests: NewTests;
  /** How many more tests the change has than the base. */
  more: number;
  /** Absent where version 0.2 did the measuring. */
  code?: CodeEvidence;
  strays?: Stray[];
  assertions?: ChangedAssertion[];
}

export function measure(runs: Runs, touched: Touched, newTests: NewTests): Measured {
  const [base, change, crossed] = [runs.base, runs.change, runs.crossed].map(testsRun);
  const before = (runs.base?.every(({ result }) => result === 'passed') ? base : undefined) ?? crossed ?? base;
  const unchanged =
    touched.added.length + touched.edited.length === 0 ? change : before && change && Math.min(before, change);
  const failed = failuresIn(runs, touched).length > 0;
  return {
    baseTests: failed ? 'failed' : touched.edited.length > 0 ? 'passed' : 'untouched',
    passing: (runs.crossed ? crossed : unchanged) ?? null,
    losses: lossesOf(runs, touched),
    newTests,
    more: before === undefined || change === undefined ? 0 : Math.max(0, change - before),
  };
}

/** Of a change that has only weakened the tests, the losses say all there is to say. */
export const isVacuous = ({ newTests, more, losses }: Measured): boolean =>
  newTests.result === 'passed' && (more > 0 || losses.length === 0);

function testsRun(checks: Seen[] = []): number | undefined {
  const { counts } = suiteOf(checks);
  return counts ? counts.passed + counts.failed : undefined;
}

/**
 * Whether a run of a few of the base's test files leaves no doubt about the whole suite: they pass, and make up the
 * base's number together with the files that were left out. `nearest` are the same few as the change has them.
 */
export function addsUp({ base, change }: Omit<Runs, 'crossed'>, nearest: Seen[], few: Seen[]): boolean {
  if (!base || ![...base, ...few].every((check) => passes(check) && check.failing.length === 0)) return false;
  return base.every(({ name, counts }) => {
    const [all, own, old] = [change, nearest, few].map((run) => run.find((it) => it.name === name)?.counts?.passed);
    if (!counts) return true;
    return all !== undefined && own !== undefined && old !== undefined && all - own + old >= counts.passed;
  });
}

/** Whether some test failed or no longer runs, so that its file has to be looked for. */
export function hasStrays({ base = [], change, crossed = [] }: Runs): boolean {
  const { passed } = suiteOf(change);
  return [base, crossed]
    .map(suiteOf)
    .some((suite) => suite.failing.length > 0 || without(suite.passed, passed, String).length > 0);
}
