// Where a round stands with the tests that its coder has not seen.
import { noticeFeedback } from '../../agents/prompts/feedback.js';
import { type ExamResult, type ExamTest, type HiddenResult, quotesOf, rulingOn } from '../../domain/exam/exam.js';
import type { Review } from '../../domain/findings.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import type { OpenRun } from '../open-run.js';
import { madeIn } from '../rounds.js';

export const hiddenIn = (run: OpenRun, round: number): HiddenResult | undefined =>
  run.stored(`${madeIn(run, round)}.hidden`);

function marksIn(run: OpenRun, round: number) {
  const results = run.stored(`${madeIn(run, round)}.exam`) ?? [];
  return (run.lead.stored('exam') ?? []).flatMap((test) => {
    const found = results.find(({ file }) => file === test.file);
    return found ? { ...test, ...found } : [];
  });
}

/** What the reviewers are to rule on. */
export const examFailuresIn = (run: OpenRun, round: number): (ExamTest & { output: string })[] =>
  marksIn(run, round).filter(({ result }) => result !== 'passed');

export const examIn = (run: OpenRun, round: number, reviews: Review[]): ExamResult[] =>
  marksIn(run, round).map(({ file, task_quote, result }) => ({
    file,
    task_quote,
    result: result === 'passed' ? result : rulingOn(file, reviews),
  }));

/** The coder is told the task's words and nothing of the test, which it would only fit its code to. */
export function upheldIn(run: OpenRun, round: number, reviews: Review[]): Objection | undefined {
  const upheld = examIn(run, round, reviews).filter(({ result }) => result === 'upheld');
  if (upheld.length === 0) return undefined;
  const message = `An examiner's test, which a reviewer upheld, shows that this is not met: ${quotesOf(upheld)}.`;
  const quotes = [...new Set(upheld.map(({ task_quote }) => `"${task_quote}"`))];
  return { ending: ending('rejected', 'blockers', message), feedback: noticeFeedback('exam', quotes) };
}
