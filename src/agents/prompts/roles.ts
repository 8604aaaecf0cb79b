import prettyMs from 'pretty-ms';
import type { Check } from '../../domain/config.js';
import type { Review } from '../../domain/findings.js';
import { comparisonSchema } from '../../domain/judge/comparison.js';
import { examSchema, MOST_EXAM_FILES } from '../../domain/judge/exam.js';
import { planSchema } from '../../domain/judge/plan.js';
import { reviewSchema } from '../../domain/judge/review.js';
import { assessmentSchema } from '../../domain/judge/supervision.js';
import { synthesisSchema } from '../../domain/judge/synthesis.js';
import { fenced } from '../../domain/pages/markdown.js';
import { fullTitle, type Task } from '../../domain/task.js';
import { fit } from './excerpt.js';
import { bullet, bullets, render } from './template.js';

/** What every role is told. */
export interface Briefing {
  task: Task;
  /** The plan's text. */
  plan?: string;
  /** A retry's text and any steers, which are part of the task. */
  guidance: string[];
  /** The repository's own instructions for this role. */
  instructions?: string;
}

interface CoderFacts {
  briefing: Briefing;
  checks: Check[];
  protect: string[];
  /** What preflight found: matching commits, a red baseline. */
  hints: string[];
  questionFile: string;
  sandboxed?: boolean;
  feedback?: string;
  interrupted?: boolean;
}

interface RetryFacts {
  prompt: string;
  /** Whether the conversation is the earlier run's, which knows another worktree than `cwd`. */
  resumed: boolean;
  cwd: string;
  byHand: string[];
  caughtUpWith?: string;
  /** The commit from which a person has worked in this run. */
  takenOverAt?: string;
  /** The base of work that comes from a checkpoint. */
  movedFrom?: string;
}

interface ReviewerFacts {
  briefing: Briefing;
  diff: string;
  /** Whether `diff` is only the start of what is in `diffFile`. */
  diffCut: boolean;
  diffFile: string;
  /** Where the diff is cut: every file of the change, with its size. */
  files?: string[];
  warnings: string[];
  /** What Gaffer measured, and what the reviewer is to rule on. */
  evidence?: string;
}

interface SupervisorFacts {
  briefing: Briefing;
  /** What the coder was sent back for, after its first round. */
  feedback?: string;
  workingMs: number;
  silentMs: number;
  recent: string;
  diffSummary: string;
}

const HINTS_BYTES = 4000;
const FILES_BYTES = 20_000;

/** The whole task, for a new conversation. */
export const coderPrompt = ({ briefing, checks, protect, hints, ...rest }: CoderFacts): string =>
  render('coder', {
    ...rest,
    briefing: brief(briefing),
    checks: listChecks(checks),
    protect: bullets(protect),
    hints: fit(hints.map(bullet), HINTS_BYTES),
  });

/** Only what is new, for a conversation that knows the task. */
export const resumePrompt = (facts: { feedback?: string; interrupted?: boolean; guidance: string[] }): string =>
  render('resume', { ...facts, guidance: bullets(facts.guidance) });

/** Puts what has happened since the run before ahead of a retry's `prompt`. */
export const retryPrompt = (facts: RetryFacts): string => render('retry', { ...facts, byHand: bullets(facts.byHand) });

export const reviewerPrompt = ({
  briefing,
  diff,
  diffCut,
  diffFile,
  files = [],
  warnings,
  evidence,
}: ReviewerFacts): string =>
  render('reviewer', {
    briefing: brief(briefing),
    diff: fenced(diff, 'diff'),
    diffCut,
    diffFile,
    files: fit(files.map(bullet), FILES_BYTES),
    warnings: bullets(warnings),
    evidence,
    answer: askFor(reviewSchema),
  });

export function synthesizerPrompt({ briefing, reviews }: { briefing: Briefing; reviews: Review[] }): string {
  // Models miscount, so each finding carries the index that its provenance entry must give.
  const indexed = reviews.map((review) => ({
    ...review,
    findings: review.findings.map((finding, index) => ({ index, ...finding })),
  }));
  return render('synthesizer', {
    briefing: brief(briefing),
    reviews: fenced(JSON.stringify(indexed, null, 2), 'json'),
    answer: askFor(synthesisSchema),
  });
}

export const supervisorPrompt = (facts: SupervisorFacts): string =>
  render('supervisor', {
    briefing: brief(facts.briefing),
    feedback: facts.feedback && fenced(facts.feedback, 'markdown'),
    working: inWords(facts.workingMs),
    silent: inWords(facts.silentMs),
    recent: fenced(facts.recent || 'Nothing yet.', 'text'),
    diffSummary: fenced(facts.diffSummary || 'No change yet.', 'text'),
    answer: askFor(assessmentSchema),
  });

export const plannerPrompt = ({ briefing, checks, protect }: Pick<CoderFacts, 'briefing' | 'checks' | 'protect'>) =>
  render('planner', {
    briefing: brief(briefing),
    checks: listChecks(checks),
    protect: bullets(protect),
    answer: askFor(planSchema),
  });

export const examinerPrompt = ({ briefing, checks }: Pick<CoderFacts, 'briefing' | 'checks'>): string =>
  render('examiner', {
    // What bounds the change does not bound the tests.
    briefing: brief({ ...briefing, task: { ...briefing.task, paths: [], changes_tests: [] } }),
    checks: listChecks(checks),
    most: String(MOST_EXAM_FILES),
    answer: askFor(examSchema),
  });

interface ComparisonFacts {
  briefing: Briefing;
  /** `rest` is the file that has the whole of a diff that was cut. */
  diffs: { diff: string; rest?: string }[];
  failures: string[];
}

export function comparisonPrompt({ briefing, diffs, failures }: ComparisonFacts): string {
  const attempts = diffs.flatMap(({ diff, rest }, index) => [
    `### attempt-${index + 1}`,
    fenced(diff, 'diff'),
    ...(rest ? [`The diff is cut short here. Read the rest in this file before you answer: ${rest}`] : []),
  ]);
  return render('comparison', {
    briefing: brief(briefing),
    attempts: attempts.join('\n\n'),
    upsets: failures.join('\n\n'),
    answer: askFor(comparisonSchema),
  });
}

/** Repeats the original prompt, so that it also serves an agent that cannot resume. */
export const correctionPrompt = (original: string, violations: string[]): string =>
  render('correction', { original, violations: bullets(violations) });

function brief({ task, plan, guidance, instructions }: Briefing): string {
  const { files, symbols, command } = task.done_when;
  return render('briefing', {
    id: task.id,
    // A title that was taken from the text would only repeat its beginning, perhaps cut short.
    title: task.prompt.replace(/\s+/g, ' ').trim().startsWith(fullTitle(task).replace(/…$/, '')) ? '' : fullTitle(task),
    prompt: task.prompt.trim(),
    doneWhen: bullets([
      ...files.map((file) => `This file exists: ${file}`),
      ...symbols.map(
        (symbol) =>
          `This name appears, as a whole word, in a tracked file, and not only in a comment or a string: ${symbol}`,
      ),
      ...(command ? [`This command passes:\n${fenced(command, 'sh')}`] : []),
      ...(task.regression_test ? ['The change brings a test that fails without it.'] : []),
    ]),
    paths: bullets(task.paths ?? []),
    changesTests: bullets(task.changes_tests ?? []),
    guidance: bullets(guidance),
    plan: plan?.trim(),
    instructions: instructions?.trim(),
  });
}

const listChecks = (checks: Check[]): string =>
  bullets(checks.map(({ name, severity, command }) => `${name} (${severity}):\n${fenced(command, 'sh')}`));

const inWords = (ms: number): string => prettyMs(Math.max(ms, 1000), { verbose: true, secondsDecimalDigits: 0 });

const askFor = (schema: object): string => render('answer', { schema: fenced(JSON.stringify(schema), 'json') });
