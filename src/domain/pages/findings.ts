import { type CheckRun, describeResult, failures } from '../check.js';
import { type Cluster, type Finding, isActiveBlocker, type Judgement, type Review } from '../findings.js';
import { originalOf, placesOf } from '../judge/originals.js';
import { inline } from './markdown.js';

/** A run's findings.md. `judgement` is undefined when no reviewer saw the candidate. */
export function findingsPage(page: { title: string; judgement: Judgement | undefined; checks: CheckRun[] }): string {
  const blocks = [
    `# Findings: ${inline(page.title)}`,
    ...(page.judgement ? judgementBlocks(page.judgement) : ['No review was completed.']),
    '## Checks',
    page.checks.flatMap(checkLines).join('\n') || 'No check ran.',
  ];
  return `${blocks.join('\n\n')}\n`;
}

function judgementBlocks({ reviews, findings, clusters, summary }: Judgement): string[] {
  const listed = (wanted: (finding: Finding) => boolean) =>
    findings.flatMap((finding, index) => (wanted(finding) ? findingLines(finding, index, reviews) : []));
  const remarks = (kind: 'coverage_gaps' | 'dismissed_concerns') =>
    reviews.flatMap((review) => review[kind].map((text) => `- ${inline(review.reviewer)}: ${inline(text)}`));
  const names = reviews.map(({ reviewer }) => inline(reviewer)).join(', ');
  const tally = `Findings: ${findings.length}. Active blockers: ${findings.filter(isActiveBlocker).length}.`;

  const sections = {
    'Root causes': clusters.flatMap(clusterLines),
    Blockers: listed(isActiveBlocker),
    'Other findings': listed(({ severity, dismissed }) => severity !== 'blocker' && !dismissed),
    Dismissed: listed(({ dismissed }) => dismissed),
    'Coverage gaps': remarks('coverage_gaps'),
    'Concerns that reviewers ruled out': remarks('dismissed_concerns'),
  };
  return [
    reviews.length > 0 ? `Reviewed by ${names}. ${tally}` : 'No reviewer is configured.',
    ...(summary ? [inline(summary)] : []),
    ...Object.entries(sections).flatMap(([title, lines]) => (lines.length ? [`## ${title}`, lines.join('\n')] : [])),
  ];
}

function clusterLines({ anchor_file, label, members }: Cluster): string[] {
  return [
    `- ${inline(anchor_file)}${label ? `: ${inline(label)}` : ''}`,
    ...members.map(({ finding_index, quote }) => `  - Finding ${finding_index + 1}: "${inline(quote)}"`),
  ];
}

function findingLines(finding: Finding, index: number, reviews: Review[]): string[] {
  const about = [finding.severity, ...placesOf(reviews, finding).map(inline)].join(', ');
  const lines = [`- **Finding ${index + 1}** (${about}): ${inline(finding.description)}`];
  for (const source of finding.provenance) {
    const said = source.original_description === finding.description ? '' : `: ${inline(source.original_description)}`;
    const clause = originalOf(reviews, source)?.spec_clause;
    lines.push(`  - Raised by ${inline(source.reviewer_name)} as a ${source.original_severity} finding${said}`);
    if (clause) lines.push(`    - The task says: ${inline(clause)}`);
  }
  const { severity_change_rationale: regraded, dismissal_rationale: dismissal } = finding;
  if (regraded) lines.push(`  - Severity changed: ${inline(regraded)}`);
  if (finding.dismissed && dismissal) lines.push(`  - Dismissed: ${inline(dismissal)}`);
  return lines;
}

function checkLines(check: CheckRun): string[] {
  const unnamed = failures(check) - check.failing.length;
  const baseline = check.baseline ? `; on the base: ${check.baseline}` : '';
  return [
    `- ${inline(check.name)} (${check.severity}): ${inline(describeResult(check))}${baseline}`,
    ...check.failing.map(({ name, message }) => `  - ${inline(name)}${message ? `: ${inline(message)}` : ''}`),
    ...(unnamed > 0 && check.failing.length > 0 ? [`  - and ${unnamed} more`] : []),
    ...check.earlierLogs.map((log) => `  - Log of an earlier attempt: ${inline(log)}`),
    `  - Log: ${inline(check.log)}`,
  ];
}
