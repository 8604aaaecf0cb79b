// Runs the examiner's tests: once on the base, and then on each candidate.

import type { ExamTest } from '../../domain/exam/exam.js';
import { until } from '../../files/watch.js';
import { failingOnBase } from '../checks/baseline.js';
import type { OpenRun } from '../open-run.js';
import { announce } from '../proof/verdict.js';
import { requireCandidate } from '../rounds.js';
import { runTestFiles } from './overlay.js';

/** The tests that count. One that passes on the base says nothing of the task. */
export function examOf(run: OpenRun): Promise<ExamTest[]> {
  const { lead, signal } = run;
  if (lead !== run) return until(lead.folder.path('steps'), () => lead.stored('exam'), { signal });
  return run.once('exam', async () => {
    const written = run.stored('exam-written');
    if (!written) throw new Error('The examiner has not finished.');
    const known = failingOnBase(run);
    const sitting = { round: 0, commit: run.spec.base.commit, name: 'exam', isSecret: true };
    const results = await runTestFiles(run, sitting, { tests: written.tests, known });
    const idle = results.flatMap(({ file, result }) => {
      if (result === 'passed') return { file, why: 'passes on the base' };
      return result === 'unrun' ? { file, why: 'is run by no check' } : [];
    });
    const kept = written.tests.filter((test) => !idle.some(({ file }) => file === test.file));
    run.record({ type: 'exam.written', files: kept.map(({ file }) => file), dropped: [...written.dropped, ...idle] });
    return kept;
  });
}

/** A gate that never objects, since a model's test may be wrong. The reviewers rule on what fails. */
export async function sitExam(run: OpenRun, round: number): Promise<undefined> {
  if (!run.config.examiner) return;
  const sitting = { round, commit: requireCandidate(run, round).commit, name: 'exam', isSecret: true };
  await run.once(`${round}.exam`, async () => runTestFiles(run, sitting, { tests: await examOf(run) }));
  announce(run, round);
}
