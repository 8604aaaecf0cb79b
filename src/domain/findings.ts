export type Severity = 'blocker' | 'minor' | 'nit';

/** A part of the task, in its own words, and where it is met, as "src/week.ts:12". */
export interface Requirement {
  task_quote: string;
  code: string | null;
  test: string | null;
}

export interface Review {
  reviewer: string;
  findings: { finding: string; severity: Severity; file?: string; line?: number; spec_clause?: string }[];
  coverage_gaps: string[];
  dismissed_concerns: string[];
  /** The changes to tests that the reviewer holds the task to call for. */
  test_changes?: { file: string; task_quote: string }[];
  requirements?: Requirement[];
  /** Its rulings on the examiner's tests that failed. */
  exam?: { file: string; upheld: boolean }[];
  /** Its rulings on the blockers of the review before. */
  earlier?: { id: string; resolved: boolean }[];
}

export interface Finding {
  /** Of a blocker, such as "B1". It stays the same from round to round. */
  id?: string;
  /** Set on a blocker that an earlier review raised. Its provenance is in that review. */
  carried?: true;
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
  /** The reviewers' requirements, as far as they could be looked up. */
  requirements?: Requirement[];
  /** Equal for two judgements of the same files, for the same task, by the same reviewers. */
  subject?: string;
  /** A digest of who reviewed. */
  panel?: string;
}

export const isActiveBlocker = ({ severity, dismissed }: Pick<Finding, 'severity' | 'dismissed'>): boolean =>
  severity === 'blocker' && !dismissed;
