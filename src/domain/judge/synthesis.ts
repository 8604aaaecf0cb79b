import * as z from 'zod';
import type { Finding, Judgement, Review } from '../findings.js';
import { type Answer, jsonSchemaOf, listOf, nonBlank, type Parsed, parseAnswer, refuse } from './answer.js';
import { unfounded } from './clusters.js';
import { groupBy, originalsOf, plainPath, SEVERITIES, words } from './originals.js';
import { overruled, unexplained } from './overruling.js';
import { invented, lost } from './provenance.js';

/** Left out, null and blank all mean missing. */
const optionalText = z
  .string()
  .nullish()
  .transform((text) => (text?.trim() ? text : null));

const ConsolidatedFinding = z.strictObject({
  description: nonBlank,
  file: optionalText,
  severity: z.enum(SEVERITIES),
  provenance: listOf(
    z.strictObject({
      reviewer_name: z.string(),
      original_index: z.int().nonnegative(),
      original_severity: z.enum(SEVERITIES),
      original_description: z.string(),
    }),
  ),
  dismissed: z
    .boolean()
    .nullish()
    .transform((dismissed) => dismissed ?? false),
  dismissal_rationale: optionalText,
  severity_change_rationale: optionalText,
});

const RootCauseCluster = z.strictObject({
  anchor_file: nonBlank,
  label: optionalText,
  members: listOf(z.strictObject({ finding_index: z.int().nonnegative(), quote: nonBlank })),
});

const SynthesisAnswer = z.strictObject({
  consolidated_findings: listOf(ConsolidatedFinding),
  root_cause_clusters: listOf(RootCauseCluster).nullish(),
  synthesis_summary: nonBlank,
});

export const synthesisSchema = jsonSchemaOf(SynthesisAnswer);

export function parseSynthesis(reviews: Review[], turn: Answer): Parsed<Judgement> {
  const parsed = parseAnswer(SynthesisAnswer, turn);
  if ('violations' in parsed) return parsed;
  const { consolidated_findings: findings, root_cause_clusters, synthesis_summary: summary } = parsed.value;
  const clusters = root_cause_clusters ?? [];

  const violations = [
    ...overruled(reviews, findings),
    ...invented(reviews, findings),
    ...lost(reviews, findings),
    ...unexplained(findings),
    ...unfounded(clusters, findings),
  ];
  return violations.length > 0 ? refuse(violations) : { value: { reviews, findings, clusters, summary } };
}

/** The judgement without a synthesizer: every finding stands, and exact duplicates merge at their gravest. */
export function passThrough(reviews: Review[]): Judgement {
  const gravestFirst = originalsOf(reviews).sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  const findings = groupBy(gravestFirst, ({ file, finding }) => [plainPath(file), words(finding)]).map(
    (same): Finding => ({
      description: same[0].finding,
      file: same[0].file ?? null,
      severity: same[0].severity,
      provenance: same.map(({ reviewer, index, severity, finding }) => ({
        reviewer_name: reviewer,
        original_index: index,
        original_severity: severity,
        original_description: finding,
      })),
      dismissed: false,
      dismissal_rationale: null,
      severity_change_rationale: null,
    }),
  );
  return { reviews, findings, clusters: [], summary: null };
}
