import { blocks } from '../check.js';
import type { Run } from '../run.js';
import { clip, short } from '../text.js';
import { fenced, inline } from './markdown.js';
import { evidenceSections, factList, outcomeLine, workFacts } from './summary.js';

/** Temporal allows details 20 kB, and a character takes up to three bytes. */
const LONGEST_PAGE = 6000;
const LONGEST_LINE = 400;

/** A run's current details in the Temporal UI. `now` is when the workflow last heard of it. */
export function detailsPage(run: Run, now: number): string {
  const { outcome, waiting } = run;
  const round = `round ${run.round} of ${run.rounds}`;
  const left = Date.parse(run.deadline) - now;
  const facts = {
    Task: run.task.id === run.task.title ? run.task.id : `${run.task.id}: ${run.task.title}`,
    Waiting: waiting && `${waiting.message}${waiting.until ? ` (until ${utc(waiting.until)})` : ''}`,
    Deadline: run.host && !outcome && `${utc(run.deadline)}, ${roughly(left)} left as of ${utc(now)}`,
    Repository: run.base.commit ? `${run.repo}, from ${run.base.ref} at ${short(run.base.commit)}` : run.repo,
    Run: run.host && `${run.id} on ${run.host}`,
    ...workFacts(run),
  };
  const page = [
    outcome ? outcomeLine(outcome) : `**${run.phase}**, ${round}`,
    factList(facts),
    ...evidenceSections(run),
    ...logSections(run),
  ].join('\n\n');
  return shortened(page, `There is more: gaffer show ${inline(run.id)}`);
}

/** An operator may have no way to the run's host, where the whole logs are. */
const logSections = ({ checks }: Run): string[] =>
  checks
    .filter(blocks)
    .flatMap(({ name, logEnd }) => (logEnd ? [`## The log of ${inline(name)} ends`, fenced(logEnd)] : []));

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
