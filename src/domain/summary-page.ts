import { describeResult } from './check.js';
import { isActiveBlocker } from './findings.js';
import { fenced, inline } from './markdown.js';
import type { Run } from './run.js';
import { plural, short } from './text.js';

const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`## ${title}`, lines.join('\n')] : [];

/** What Gaffer itself measured, as Markdown blocks. */
export const evidenceSections = ({ checks, findings, warnings }: Run): string[] => [
  ...section(
    'Checks',
    checks.map((check) => {
      const advisory = check.severity === 'advisory' ? ' (advisory)' : '';
      return `- ${inline(check.name)}${advisory}: ${inline(describeResult(check))}`;
    }),
  ),
  ...section(
    'Findings',
    findings.map((finding) => {
      const weight = isActiveBlocker(finding) ? '**blocker**' : finding.dismissed ? 'dismissed' : finding.severity;
      return `- ${weight}: ${inline(finding.description)}`;
    }),
  ),
  ...section(
    'Warnings',
    warnings.map(({ message }) => `- ${inline(message)}`),
  ),
];

/** A run's summary.md. */
export function summaryPage(run: Run, lastWords: string): string {
  const { outcome, diff, usage } = run;
  const cost = usage.costUsd === null ? '' : `, $${usage.costUsd.toFixed(2)}`;
  const facts = [
    `Task: ${inline(run.task.id)}`,
    `Run: ${run.id}, round ${run.round} of ${run.rounds}`,
    `Base: ${inline(run.base.ref)} at ${short(run.base.commit)}`,
    run.commit && `Commit: ${short(run.commit)}${run.branch ? ` on ${inline(run.branch)}` : ''}`,
    diff && `Change: ${plural(diff.files, 'file')}, +${diff.insertions} -${diff.deletions}`,
    run.pullRequest && `Pull request: ${run.pullRequest.url}`,
    (usage.inputTokens > 0 || cost) && `Usage: ${usage.inputTokens} tokens in, ${usage.outputTokens} out${cost}`,
    run.preflight && `Preflight: ${inline(run.preflight.note)}`,
  ];
  const blocks = [
    `# ${inline(run.task.title)}`,
    ...(outcome ? [`**${outcome.status}** (${outcome.reason}): ${inline(outcome.message)}`] : []),
    facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join('\n'),
    ...evidenceSections(run),
    ...section("The coder's last words", lastWords.trim() ? [fenced(lastWords.trim())] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
