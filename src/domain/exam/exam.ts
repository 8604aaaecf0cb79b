// Tests that the coder never sees: a person's, which block, and an examiner's, which a reviewer must uphold first.
import type { Review } from '../findings.js';
import { plainPath } from '../judge/originals.js';
import type { Proof } from '../proof/proof.js';
import { clip, plural, some } from '../text.js';

export interface HiddenResult {
  result: 'passed' | 'failed';
  /** How many tests failed. 0 if the runner counted none, as when they did not load. */
  failures: number;
  /** The titles of those that failed, as far as the hidden files have them. */
  titles: string[];
  log: string;
}

/** One file of the examiner's. */
export interface ExamTest {
  file: string;
  /** The task's words that it tests. */
  task_quote: string;
  text: string;
}

export interface ExamResult extends Omit<ExamTest, 'text'> {
  /** `failed`: no reviewer has upheld the failure, and not all have dismissed it. */
  result: 'passed' | 'failed' | 'upheld' | 'dismissed';
}

export interface ExaminersTest extends ExamTest {
  /** Null while the run's latest commit has not been given the test. */
  result: ExamResult['result'] | null;
  /** Whether that commit has the file. */
  taken: boolean;
}

export interface DroppedTest {
  file: string;
  why: string;
}

/** As with blockers, one reviewer is enough to send work back. */
export function rulingOn(file: string, reviews: Review[]): ExamResult['result'] {
  const rulings = reviews.map(({ exam = [] }) => exam.filter((ruling) => plainPath(ruling.file) === file));
  if (rulings.flat().some(({ upheld }) => upheld)) return 'upheld';
  return reviews.length > 0 && rulings.every((own) => own.length > 0) ? 'dismissed' : 'failed';
}

export const stands = ({ result }: ExamResult): boolean => result === 'failed' || result === 'upheld';

export const quotesOf = (tests: Pick<ExamTest, 'task_quote'>[]): string =>
  some([...new Set(tests.map(({ task_quote }) => `"${clip(task_quote, 200)}"`))], 3);

export function describeHidden({ result, failures, titles }: HiddenResult): string {
  if (result === 'passed') return 'The hidden tests pass.';
  if (failures === 0) return 'The checks fail with the hidden tests.';
  const names = titles.length > 0 ? ` (${some(titles)})` : '';
  return `${plural(failures, 'hidden test')} ${failures === 1 ? 'fails' : 'fail'}${names}.`;
}

export function describeExam(tests: ExamResult[]): string {
  const count = (result: ExamResult['result']) => tests.filter((test) => test.result === result).length;
  const standing = tests.filter(stands);
  const sentences = [
    `It passes ${count('passed')} of the examiner's ${plural(tests.length, 'test')}.`,
    count('dismissed') > 0 && `The reviewers dismissed ${count('dismissed')} as wrong.`,
    standing.length > 0 &&
      `It fails ${some(standing.map(({ file }) => file))}, which ${standing.length === 1 ? 'tests' : 'test'} ${quotesOf(standing)}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** A proof, with what the unseen tests showed. */
export function withUnseenTests(proof: Proof, hidden: HiddenResult | undefined, exam: ExamResult[]): Proof {
  const gaps = [
    ...(hidden?.result === 'failed' ? (['hidden_tests_failed'] as const) : []),
    ...(exam.some(stands) ? (['exam_failed'] as const) : []),
  ];
  const sentences = [proof.summary, hidden && describeHidden(hidden), exam.length > 0 && describeExam(exam)];
  return {
    ...proof,
    hidden: hidden?.result ?? 'none',
    ...(proof.missing && { missing: [...proof.missing, ...gaps] }),
    summary: sentences.filter(Boolean).join(' '),
  };
}
