export type Severity = 'blocker' | 'minor' | 'nit';

export interface Review {
  reviewer: string;
  findings: { finding: string; severity: Severity; file?: string; line?: number; spec_clause?: string }[];
  coverage_gaps: string[];
  dismissed_concerns: string[];
}

export interface Finding {
  description: string;
  file: string | null;
  severity: Severity;
  provenance: {
    reviewer_name: string;
    original_index: number;
    original_severity: Severity;
    original_description: string;
  }[];
  dismissed: boolean;
  dismissal_rationale: string | null;
  severity_change_rationale: string | null;
}

export interface Cluster {
  anchor_file: string;
  label: string | null;
  members: { finding_index: number; quote: string }[];
}

/** What the reviewers said of one candidate, and what that comes to. */
export interface Judgement {
  reviews: Review[];
  findings: Finding[];
  clusters: Cluster[];
  summary: string | null;
}

export const isActiveBlocker = (finding: Finding): boolean => finding.severity === 'blocker' && !finding.dismissed;
