// What Gaffer measured, as the coder and the reviewers are told it.
import { describeResult } from '../../domain/check.js';
import type { ExamTest } from '../../domain/exam/exam.js';
import type { Blocker } from '../../domain/judge/memory.js';
import { fenced } from '../../domain/pages/markdown.js';
import { filesOf } from '../../domain/proof/accounting.js';
import type { CodeEvidence } from '../../domain/proof/gaps.js';
import type { Loss } from '../../domain/proof/losses.js';
import type { Place } from '../../domain/proof/proof.js';
import { describeStray, type Stray } from '../../domain/proof/strays.js';
import { describeLoss, placeOf } from '../../domain/proof/wording.js';
import { head, tail } from './excerpt.js';
import { type FailedCheck, failures, feedback, list } from './feedback.js';
import { render } from './template.js';

export interface ReviewEvidence {
  /** The proof's line. */
  proof?: string;
  vacuous: boolean;
  /** The lines that no test runs, and the new comments that silence a tool. */
  code?: Pick<CodeEvidence, 'reach' | 'suppressions'>;
  /** Those that only the task's own words could account for. */
  losses: Loss[];
  advisory: FailedCheck[];
  earlier: Blocker[];
  /** The examiner's tests that the change does not pass. */
  exam?: (ExamTest & { output: string })[];
}

const LIST_BYTES = 4000;
const ADVISORY_BYTES = 6000;
const BLOCKER_BYTES = 2000;
const TEST_BYTES = 16_000;

/** A test that is to be ruled on, under a heading. */
export const failedTest = (heading: string, { text, output }: { text: string; output: string }): string =>
  [
    `### ${heading}`,
    fenced(head(text, TEST_BYTES)),
    output ? fenced(tail(output.trim(), LIST_BYTES), 'text') : 'The runner does not report it as passed.',
  ].join('\n\n');

const aboutLosses = (losses: Loss[]) => ({
  losses: list(losses.map(describeLoss), LIST_BYTES),
  files: list(filesOf(losses), LIST_BYTES),
});

export function reviewEvidence({ proof, vacuous, code, losses, advisory, earlier, exam = [] }: ReviewEvidence): string {
  const passed = advisory.filter(({ check }) => check.result === 'passed');
  const results = [
    list(
      passed.map(({ check }) => `${check.name}: ${describeResult(check)}`),
      LIST_BYTES,
    ),
    failures(
      advisory.filter((one) => !passed.includes(one)),
      ADVISORY_BYTES,
    ),
  ];
  const blockers = earlier.map(({ id, file, description }) => ({
    id,
    file,
    finding: head(description, BLOCKER_BYTES),
  }));
  return render('evidence/review', {
    proof,
    vacuous,
    missed: list((code?.reach?.missed ?? []).map(placeOf), LIST_BYTES),
    suppressions: list(
      (code?.suppressions ?? []).map((it) => `${placeOf(it)}: ${it.text}`),
      LIST_BYTES,
    ),
    ...aboutLosses(losses),
    exam: exam
      .map((test) => failedTest(`${test.file}\n\nIt is meant to test: "${test.task_quote}"`, test))
      .join('\n\n'),
    advisory: results.filter(Boolean).join('\n\n'),
    earlier: blockers.length > 0 && fenced(JSON.stringify(blockers, null, 2), 'json'),
  });
}

export const advisoryFeedback = (failed: FailedCheck[]): string =>
  feedback('advisory', { checks: failures(failed, ADVISORY_BYTES) });

export const testsChangedFeedback = (losses: Loss[], failed: FailedCheck[]): string =>
  feedback('tests-changed', { ...aboutLosses(losses), checks: failures(failed, 2 * LIST_BYTES) });

export const extraRoundFeedback = (missed: Place[], strays: Stray[], couldShip: boolean): string =>
  feedback('extra-round', {
    couldShip: couldShip ? 'yes' : '',
    missed: list(missed.map(placeOf), LIST_BYTES),
    strays: list(strays.map(describeStray), LIST_BYTES),
  });

export const noRegressionTestFeedback = (found: string): string => feedback('no-regression-test', { found });

export const outsidePathsFeedback = (allowed: string[], paths: string[]): string =>
  feedback('outside-paths', { allowed: list(allowed, LIST_BYTES), paths: list(paths, 3 * LIST_BYTES) });
