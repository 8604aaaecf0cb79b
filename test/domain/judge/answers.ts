/** Builders for reviewers' and synthesizers' answers. */

export const review = (reviewer, ...findings) => ({ reviewer, findings, coverage_gaps: [], dismissed_concerns: [] });

export const cite = ({ reviewer, findings }, index) => ({
  reviewer_name: reviewer,
  original_index: index,
  original_severity: findings[index].severity,
  original_description: findings[index].finding,
});

export const consolidated = (provenance, changes = {}) => ({
  description: provenance[0]?.original_description ?? 'Something',
  file: 'src/week.ts',
  severity: provenance[0]?.original_severity ?? 'minor',
  provenance,
  dismissed: false,
  dismissal_rationale: null,
  severity_change_rationale: null,
  ...changes,
});

export const synthesis = (findings, changes = {}) => ({
  answer: JSON.stringify({ consolidated_findings: findings, synthesis_summary: 'In short.', ...changes }),
});
