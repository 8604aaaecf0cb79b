// The examiner writes acceptance tests from the task and the base alone, while the coder works.
import { join, posix } from 'node:path';
import { examinerPrompt } from '../../agents/prompts/roles.js';
import type { Agent } from '../../domain/config.js';
import type { DroppedTest, ExamTest } from '../../domain/exam/exam.js';
import { examSchema, MOST_EXAM_FILES, parseExam } from '../../domain/judge/exam.js';
import { groupBy } from '../../domain/judge/originals.js';
import { isQuoteOf } from '../../domain/proof/accounting.js';
import { holdsContest } from '../../domain/rivals/rivals.js';
import { isReachedDirectly, readPlainFile } from '../../files/plain.js';
import { filesAt } from '../../git/files.js';
import { digest } from '../../store/home.js';
import { storedRun } from '../../store/runs.js';
import { ask, ifItComes } from '../agent/ask.js';
import { briefingFor } from '../agent/briefing.js';
import { copyInto, pathsToCopy } from '../checks/copy.js';
import { turnLinksInward } from '../checks/links.js';
import { setUp, setupFailed } from '../checks/supply.js';
import { OpenRun, RunEnded } from '../open-run.js';
import { testingChecks } from '../proof/testing-checks.js';
import { textsOfTask } from '../proof/verdict.js';
import { emptyCaches } from '../sandboxed.js';
import type { WrittenExam } from '../steps.js';
import { examOf } from './sitting.js';

const LONGEST_FILE = 64 * 1024;

/** Has the exam written, unless the run before has one for the same task. */
export async function setExam(run: OpenRun): Promise<undefined> {
  const { examiner, timeout } = run.config;
  if (!examiner) return;
  const subject = digest(run.task.prompt, run.spec.retry?.guidance ?? []);
  await run.once('exam-written', async () => {
    const earlier = earlierExam(run);
    if (earlier && (run.spec.retry?.finished || (earlier.subject === subject && earlier.tests.length > 0)))
      return earlier;
    // Half the time is left for checking, reviewing and mending the work.
    const patience = {
      by: run.deadline - timeout / 2,
      kind: 'examiner_failed',
      without: 'The work goes without an exam.',
    };
    const written = await ifItComes(run, patience, (timeoutMs) => askExaminer(run, examiner, timeoutMs));
    return { subject, tests: [], dropped: [], ...written };
  });
  // A run with a coder of its own may still have its baseline in the check worktree.
  if (holdsContest(run.spec)) await examOf(run);
}

function earlierExam({ folder, spec }: OpenRun): WrittenExam | undefined {
  const before = storedRun(folder.home, spec.retry?.of ?? '');
  return before?.has('spec') ? new OpenRun(before).lead.stored('exam-written') : undefined;
}

async function askExaminer(run: OpenRun, agent: Agent, timeoutMs: number): Promise<Omit<WrittenExam, 'subject'>> {
  const { commit } = run.spec.base;
  const worktree = run.worktree('examiner');
  await run.guardedOnce('examiner-worktree', async () => {
    await worktree.createAlone(commit);
    await copyInto(run, worktree);
    await emptyCaches(worktree.dir);
  });
  const failed = await setUp(run, { side: 'examiner', round: 1, commit });
  if (failed) throw new RunEnded(setupFailed(failed));
  await run.guardedOnce('examiner-set-up', async () => turnLinksInward(run, worktree.dir, await pathsToCopy(run)));

  const { tests } = await ask(run, {
    role: 'examiner',
    name: 'examiner',
    round: 1,
    commit,
    cwd: worktree.dir,
    agent,
    schema: examSchema,
    timeoutMs,
    prompt: examinerPrompt({ briefing: briefingFor(run.folder, 'examiner'), checks: testingChecks(run) }),
    parse: parseExam,
  });
  return collect(run, tests);
}

/** Reads the files that the examiner named, and leaves out those that break its rules. */
async function collect(run: OpenRun, named: Omit<ExamTest, 'text'>[]): Promise<Omit<WrittenExam, 'subject'>> {
  const { dir } = run.worktree('examiner');
  const onBase = await filesAt(run.git, run.spec.base.commit);
  const [tests, dropped]: [ExamTest[], DroppedTest[]] = [[], []];
  const pathOf = (file: string) => posix.normalize(file.trim().replace(`${dir}/`, ''));
  for (const entries of groupBy(named, ({ file }) => [pathOf(file)])) {
    const file = pathOf(entries[0].file);
    const isInside = !/^\/|(^|\/)(\.\.|\.git)(\/|$)|\0/i.test(file) && isReachedDirectly(dir, file);
    const content = isInside ? readPlainFile(join(dir, file), LONGEST_FILE + 1) : Buffer.alloc(0);
    const quotes = entries.map(({ task_quote }) => task_quote).filter((quote) => isQuoteOf(textsOfTask(run), quote));
    const faults = {
      'is no file that the examiner wrote': content.length === 0,
      'is not a new file': onBase.has(file),
      'is too long': content.length > LONGEST_FILE,
      'quotes words that are not in the task': quotes.length === 0,
      [`comes after the first ${MOST_EXAM_FILES}`]: tests.length === MOST_EXAM_FILES,
    };
    const why = Object.entries(faults).find(([, isSo]) => isSo)?.[0];
    if (why) dropped.push({ file, why });
    else tests.push({ file, task_quote: [...new Set(quotes)].join(' … '), text: content.toString() });
  }
  return { tests, dropped: dropped.slice(0, 2 * MOST_EXAM_FILES) };
}
