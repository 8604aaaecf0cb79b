import { inline } from './markdown.js';
import type { Run } from './run.js';
import { evidenceSections } from './summary-page.js';
import { plural, short } from './text.js';

/** A run's current details in the Temporal UI. `now` is when the workflow last heard of it. */
export function detailsPage(run: Run, now: number): string {
  const { outcome, waiting, diff, usage } = run;
  const round = `round ${run.round} of ${run.rounds}`;
  const cost = usage.costUsd === null ? '' : `, $${usage.costUsd.toFixed(2)}`;
  const left = Date.parse(run.deadline) - now;
  const facts = {
    Task: run.task.id === run.task.title ? run.task.id : `${run.task.id}: ${run.task.title}`,
    Waiting: waiting && `${waiting.message}${waiting.until ? ` (until ${utc(waiting.until)})` : ''}`,
    Deadline: run.host && !outcome && `${utc(run.deadline)}, ${roughly(left)} left as of ${utc(now)}`,
    Repository: run.base.commit ? `${run.repo}, from ${run.base.ref} at ${short(run.base.commit)}` : run.repo,
    Run: run.host && `${run.id} on ${run.host}`,
    Commit: run.commit && `${short(run.commit)}${run.branch ? ` on ${run.branch}` : ''}`,
    Change: diff && `${plural(diff.files, 'file')}, +${diff.insertions} -${diff.deletions}`,
    'Pull request': run.pullRequest?.url,
    Usage: (usage.inputTokens > 0 || cost) && `${usage.inputTokens} tokens in, ${usage.outputTokens} out${cost}`,
  };
  return [
    outcome ? `**${outcome.status}** (${outcome.reason}): ${inline(outcome.message)}` : `**${run.phase}**, ${round}`,
    Object.entries(facts)
      .flatMap(([name, fact]) => (fact ? `- ${name}: ${inline(fact)}` : []))
      .join('\n'),
    ...evidenceSections(run),
  ].join('\n\n');
}

const utc = (time: string | number): string => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

function roughly(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
