// What keeps a change from being verified.
import type { Measured } from './measured.js';
import type { Gap, Place, Reach, Survivor } from './proof.js';

export interface Reached {
  reach: Reach | null;
  /** Whether the checks load any of the changed files. */
  isLoaded: boolean;
  /** The checks that ran a changed function, or changed code where no function is changed. */
  runBy: string[];
}

/** What the tests show of the code that a change wrote. */
export interface CodeEvidence extends Reached {
  /** The changed files in languages that have no probes. */
  unknown: string[];
  hasCanary: boolean;
  /** A check that runs the changed code, and fails on the base. */
  redCheck?: string;
  /** The new tests that are skipped or expected to fail. */
  skipped: string[];
  /** Where tests were skipped: the variables that they read, and that the sandbox keeps from them. */
  withheld: string[];
  /** New comments that silence a linter or a type checker. */
  suppressions: (Place & { text: string })[];
}

export interface Mutated {
  /** Those that were built, and whose tests came to an end. */
  tried: number;
  killed: number;
  survivors: Survivor[];
}

/** A test that only fails to load counts if a changed function ran. */
export const hasFailingTest = ({ newTests }: Measured, { runBy, redCheck }: CodeEvidence): boolean =>
  runBy.length > 0 && (newTests.result === 'failed' || newTests.result === 'unloadable' || redCheck !== undefined);

export function gapsIn(found: Measured, code: CodeEvidence, isWeakened: boolean, mutated?: Mutated): Gap[] {
  const { reach, unknown, skipped, hasCanary, runBy } = code;
  const gaps: Partial<Record<Gap, unknown>> = {
    weakened: isWeakened,
    no_code: reach?.of === 0 && unknown.length === 0,
    unknown_language: unknown.length > 0,
    reach_unmeasured: reach === null,
    unreached: reach?.missed.length,
    no_failing_test: reach?.of && !hasFailingTest(found, code),
    new_test_skipped: skipped.length > 0,
    sandbox_skip: code.withheld.length > 0,
    no_canary: runBy.length > 0 && !hasCanary,
    no_mutant_killed: mutated?.tried && mutated.killed === 0,
  };
  return (Object.keys(gaps) as Gap[]).filter((gap) => gaps[gap]);
}
