import { blocks, failures } from '../check.js';
import type { Outcome } from '../outcome.js';
import type { Run } from '../run.js';
import { keyword } from '../search-attributes.js';
import { clip, short, some } from '../text.js';
import { type RawRetry, WORKFLOW_QUEUE } from '../workflow-interface.js';
import { fenced, inline } from './markdown.js';
import { evidenceSections, factList, outcomeLine, section, workFacts } from './summary.js';

/** Temporal allows details 20 kB, and a character takes up to three bytes. */
const LONGEST_PAGE = 5500;
const LONGEST_LINE = 400;

/** A run's current details in the Temporal UI. `now` is when the workflow last heard of it. */
export function detailsPage(run: Run, now: number): string {
  const { outcome, waiting } = run;
  const left = Date.parse(run.deadline) - now;
  const facts = {
    Task: run.task.id === run.task.title ? run.task.id : `${run.task.id}: ${run.task.title}`,
    Waiting: waiting && `${waiting.message}${waiting.until ? ` (until ${utc(waiting.until)})` : ''}`,
    Deadline: run.host && !outcome && `${utc(run.deadline)}, ${roughly(left)} left as of ${utc(now)}`,
    Repository: run.base.commit ? `${run.repo}, from ${run.base.ref} at ${short(run.base.commit)}` : run.repo,
    Run: run.host && `${run.id} on ${run.host}`,
    ...workFacts(run),
  };
  const page = [factList(facts), ...leftSections(run), ...evidenceSections(run), ...failureSections(run)].join('\n\n');
  return [
    outcome ? headline(run, outcome) : `**${run.phase}**, round ${run.round} of ${run.rounds}`,
    ...answerSections(run),
    shortened(page, `There is more: gaffer show ${inline(run.id)}`),
    ...sequel(run),
  ].join('\n\n');
}

function headline({ merge }: Run, outcome: Outcome): string {
  if (merge?.left.length) {
    const landed = merge.merged.length > 0 ? ` Merged: ${inline(some(merge.merged, 20))}.` : ' Nothing was merged.';
    return `**Left: ${inline(some(merge.left.map(({ taskId }) => taskId)))}.**${landed}`;
  }
  const isQuestion = outcome.reason === 'needs_input';
  return outcomeLine({ ...outcome, message: isQuestion ? 'It asks:' : clip(outcome.message, LONGEST_LINE) });
}

function answerSections({ id, repo, outcome }: Run): string[] {
  if (outcome?.reason !== 'needs_input') return [];
  const lines = outcome.message.split('\n').map(inline).filter(Boolean);
  return [
    lines.map((line) => `> ${line}`).join('\n>\n'),
    `To answer, start the workflow runTask on the task queue ${WORKFLOW_QUEUE}, with this input. The repository must be open.`,
    fenced(JSON.stringify({ repo, retry: id, text: 'YOUR ANSWER' } satisfies RawRetry, null, 2), 'json'),
  ];
}

const leftSections = ({ merge }: Run): string[] =>
  section(
    'Left',
    merge?.left.map(({ taskId, message, next }) => `- ${inline(`${taskId}: ${clip(message, 280)} Next: ${next}`)}`) ??
      [],
  );

/** An operator may have no way to the run's host, where the whole logs are. */
const failureSections = ({ checks }: Run): string[] =>
  checks.filter(blocks).flatMap((check) => {
    const { name, failing, logEnd } = check;
    const tests = failing.map((test) => `- ${inline(test.message ? `${test.name}: ${test.message}` : test.name)}`);
    const more = failures(check) - tests.length;
    return [
      ...section(`Failing in ${inline(name)}`, tests.length > 0 && more > 0 ? [...tests, `- and ${more} more`] : tests),
      ...section(`The log of ${inline(name)} ends`, logEnd ? [fenced(logEnd)] : []),
    ];
  });

/** A closed workflow's page never changes, and a terminated one does not know that it is. */
function sequel({ id, host, mode, task, outcome }: Run): string[] {
  if (!host) return [];
  if (!outcome)
    return [`If this workflow was terminated, the run's outcome is in the workflow ${inline(`gaffer-outcome-${id}`)}.`];
  if (mode !== 'task' && mode !== 'plan') return [];
  const query = `GafferTask=${JSON.stringify(keyword(task.id))}`;
  return [
    `This is how the run ended. A retry or a merge since then shows in "gaffer show ${inline(id)}". To find the task's later runs, search for:`,
    fenced(query),
  ];
}

/** A line that is cut loses only text, or the backslash of an escape together with what it escaped. */
function shortened(page: string, more: string): string {
  const text = page
    .split('\n')
    .map((line) => clip(line, LONGEST_LINE).replace(/[\\\p{Cs}]+…$/u, '…'))
    .join('\n');
  return text.length > LONGEST_PAGE ? `${text.slice(0, text.lastIndexOf('\n', LONGEST_PAGE))}\n\n${more}` : text;
}

const utc = (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

function roughly(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}
