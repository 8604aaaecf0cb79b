import type { Requirement, Review } from '../../domain/findings.js';
import { citedIn, requirementsIn } from '../../domain/judge/requirements.js';
import { testFiles } from '../../domain/proof/test-files.js';
import { filesAt, readTexts } from '../../git/files.js';
import type { OpenRun } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import { textsOfTask } from './verdict.js';

/** The reviewers' table of the task's parts, as far as the task and the round's commit bear it out. */
export async function checkRequirements(run: OpenRun, round: number, reviews: Review[]): Promise<Requirement[]> {
  const rows = reviews.flatMap(({ requirements = [] }) => requirements);
  if (rows.length === 0) return [];
  const files = await filesAt(run.git, requireCandidate(run, round).commit);
  const cited = rows.flatMap(({ code, test }) =>
    [code, test].flatMap((it) => files.get(citedIn(it)?.file ?? '') ?? []),
  );
  const [read, isTest] = [await readTexts(run.git, cited), testFiles(run.config.tests)];
  const found = requirementsIn(reviews, {
    task: textsOfTask(run),
    textOf: (path) => {
      const file = files.get(path);
      return file && read(file);
    },
    hasTests: (path, text) => isTest(path, text) || /#\[.*test|>>> |import\.meta\.vitest/.test(text),
  });
  return found.map((row) => ({ ...row, task_quote: run.redact(row.task_quote) }));
}
