// The gate of a person's hidden tests.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { noticeFeedback } from '../../agents/prompts/feedback.js';
import { blocks, type CheckRun, describeResult } from '../../domain/check.js';
import { describeHidden, type HiddenResult } from '../../domain/exam/exam.js';
import { failingTitles, isSeenToPass } from '../../domain/exam/results.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { suiteOf } from '../../domain/proof/roster.js';
import { filesAt } from '../../git/files.js';
import { filesIn, frozenTests } from '../admission/hidden-tests.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { testingChecks } from '../proof/testing-checks.js';
import { seen } from '../proof/trials.js';
import { announce } from '../proof/verdict.js';
import { checksOf, requireCandidate } from '../rounds.js';
import { checkWith } from './overlay.js';

export async function failedHiddenTests(run: OpenRun, round: number): Promise<Objection | undefined> {
  if (!run.task.hidden_tests) return undefined;
  const hidden = await run.once(`${round}.hidden`, () => runHiddenTests(run, round));
  announce(run, round);
  if (hidden.result === 'passed') return undefined;
  return {
    ending: ending('rejected', 'hidden_tests_failed', `${describeHidden(hidden)} The log is ${hidden.log}`),
    feedback: noticeFeedback('hidden-tests', hidden.titles, { result: describeHidden({ ...hidden, titles: [] }) }),
  };
}

async function runHiddenTests(run: OpenRun, round: number): Promise<HiddenResult> {
  const { commit } = requireCandidate(run, round);
  const folder = frozenTests(run.folder);
  const files = (await filesIn(folder)).map((file) => {
    const content = readFileSync(join(folder, file));
    return { file, content, text: content.toString(), mode: statSync(join(folder, file)).mode | 0o600 };
  });
  const sitting = { round, commit, isSecret: true };
  const results = await checkWith(run, { ...sitting, name: 'hidden' }, files);
  const checks = seen(run, results);
  const [failed, { log }] = [results.find(blocks), results[0] as CheckRun];
  if (failed && !testingChecks(run).some(({ name }) => name === failed.name)) {
    throw noneRan(`The set-up ${describeResult(failed)}.`, failed.log);
  }
  if (failed) {
    const { names, count } = suiteOf(checks).red;
    const failures = Math.max(names.length, count);
    return { result: 'failed', failures, titles: failingTitles(files, checks), log: failed.log };
  }

  const own = checksOf(run, round).filter(({ name }) => results.some((result) => result.name === name));
  // A hidden file that replaces one of the commit's may have no test that the commit lacks.
  const withoutReplaced = async () => {
    const present = await filesAt(run.git, commit);
    const replaced = files.filter(({ file }) => present.has(file)).map(({ file }) => ({ file, content: null }));
    return replaced.length > 0 ? checkWith(run, { ...sitting, name: 'unhidden', isSecret: false }, replaced) : own;
  };
  const hasPassed = (control: CheckRun[]) => isSeenToPass(files, checks, seen(run, control));
  if (hasPassed(own) || hasPassed(await withoutReplaced())) return { result: 'passed', failures: 0, titles: [], log };
  throw noneRan(
    'The files must lie where a blocking check finds them, and its log or report must count its tests.',
    log,
  );
}

const noneRan = (why: string, log: string) =>
  new RunEnded(ending('errored', 'check_error', `No hidden test was seen to pass. ${why} The log is ${log}`));
