import { describeResult } from '../check.js';
import { isActiveBlocker } from '../findings.js';
import type { Outcome } from '../outcome.js';
import { assertionLines, type Proof, untestedIn } from '../proof/proof.js';
import type { Run } from '../run.js';
import { diffSize, short } from '../text.js';
import { describeUnpriced } from '../usage.js';
import { rivalStanding } from '../words.js';
import { fenced, inline } from './markdown.js';
import { requirementsTable } from './requirements.js';

export const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`## ${title}`, lines.join('\n')] : [];

const MOST_UNTESTED = 30;

function untestedLines(proof: Proof | null): string[] {
  const all = untestedIn(proof).map(({ file, line, text }) => `- ${inline(`${file}:${line}: ${text}`)}`);
  return all.length > MOST_UNTESTED
    ? [...all.slice(0, MOST_UNTESTED), `- and ${all.length - MOST_UNTESTED} more`]
    : all;
}

/** What Gaffer itself measured, as Markdown blocks. */
export const evidenceSections = ({ proof, exam = [], requirements, checks, findings, warnings }: Run): string[] => [
  ...section('Proof', proof ? [`**${inline(proof.summary)}**`] : []),
  ...section('Untested', untestedLines(proof)),
  ...section(
    'Changed assertions',
    proof?.assertions ? [fenced(assertionLines(proof.assertions).join('\n'), 'diff')] : [],
  ),
  ...section(
    "The examiner's tests",
    exam.map(({ file, task_quote, result }) => `- ${inline(file)}, for "${inline(task_quote)}": ${result}`),
  ),
  ...section('Requirements', requirementsTable(requirements)),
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

/** What a run made and what it cost, as the items of a list. */
export function workFacts({
  commit,
  branch,
  diff,
  pullRequest,
  usage,
}: Run): Record<string, string | false | null | undefined> {
  const cost = usage.costUsd === null ? '' : `, $${usage.costUsd.toFixed(2)}`;
  const unpriced = describeUnpriced(usage)
    .map((part) => `, ${part}`)
    .join('');
  return {
    Commit: commit && `${short(commit)}${branch ? ` on ${branch}` : ''}`,
    Change: diff && diffSize(diff),
    'Pull request': pullRequest?.url,
    Usage:
      (usage.inputTokens > 0 || cost) && `${usage.inputTokens} tokens in, ${usage.outputTokens} out${unpriced}${cost}`,
  };
}

export const factList = (facts: ReturnType<typeof workFacts>): string =>
  Object.entries(facts)
    .flatMap(([name, fact]) => (fact ? `- ${name}: ${inline(fact)}` : []))
    .join('\n');

export const outcomeLine = ({ status, reason, message }: Outcome): string =>
  `**${status}** (${reason}): ${inline(message)}`;

/** A run's summary.md. */
export function summaryPage(run: Run): string {
  const blocks = [
    `# ${inline(run.task.title)}`,
    ...(run.outcome ? [outcomeLine(run.outcome)] : []),
    factList({
      Task: run.task.id,
      Run: `${run.id}, round ${run.round} of ${run.rounds}`,
      Base: `${run.base.ref} at ${short(run.base.commit)}`,
      ...workFacts(run),
      Preflight: run.preflight?.note,
    }),
    ...evidenceSections(run),
    ...section('Rivals', [
      ...(run.rivals ?? []).map((it) => `- ${inline(it.name)}, run ${it.runId}: ${inline(rivalStanding(it).text)}`),
      ...(run.choice ? ['', inline(run.choice)] : []),
    ]),
    ...section("The coder's last words", run.summary ? [fenced(run.summary)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
