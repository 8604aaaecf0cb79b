import { type Finding, isActiveBlocker, type Review } from '../findings.js';
import { groupBy, originalsOf, plainPath } from './originals.js';
import { citersIn } from './provenance.js';

const KEEP = 'Set "severity": "blocker" and "dismissed": false.';

/** A blocker that two reviewers raised stands, whether the synthesizer merged the two or kept them apart. */
export function* overruled(reviews: Review[], findings: Finding[]): Generator<string> {
  const inactive = new Set(findings.flatMap((finding, index) => (isActiveBlocker(finding) ? [] : [index])));

  for (const [index, { provenance }] of findings.entries()) {
    const blockers = provenance.filter(({ original_severity }) => original_severity === 'blocker');
    const names = agreeing(blockers.map(({ reviewer_name }) => reviewer_name));
    if (names && inactive.delete(index)) {
      yield `consolidated_findings[${index}]: cannot be dismissed or downgraded. ${KEEP} It is a blocker for ${names}.`;
    }
  }

  const citers = citersIn(findings);
  const blockers = originalsOf(reviews).filter(({ severity }) => severity === 'blocker');
  for (const same of groupBy(blockers, ({ file, finding }) => [plainPath(file), letters(finding)])) {
    const names = agreeing(same.map(({ reviewer }) => reviewer));
    for (const half of same.flatMap(({ reviewer, index }) => citers(reviewer, index))) {
      if (names && inactive.delete(half)) {
        yield `consolidated_findings[${half}]: cannot be split off to be dismissed or downgraded. ${KEEP} The same finding is a blocker for ${names}.`;
      }
    }
  }
}

/** Whoever overrules a reviewer says why. */
export function* unexplained(findings: Finding[]): Generator<string> {
  for (const [index, finding] of findings.entries()) {
    const at = `consolidated_findings[${index}]`;
    if (finding.dismissed && !finding.dismissal_rationale) {
      yield `${at}.dismissal_rationale: is missing. Say why the finding is dismissed.`;
    }
    const given = finding.provenance.some(({ original_severity }) => original_severity === finding.severity);
    if (finding.provenance.length > 0 && !given && !finding.severity_change_rationale) {
      yield `${at}.severity_change_rationale: is missing. Say why it is "${finding.severity}", which no reviewer gave.`;
    }
  }
}

/** The reviewers' names, if there are at least two different ones. */
function agreeing(reviewers: string[]): string | undefined {
  const distinct = [...new Set(reviewers)];
  return distinct.length > 1 ? distinct.map((name) => JSON.stringify(name)).join(' and ') : undefined;
}

const letters = (text: string): string => text.replace(/\s/g, '').toLowerCase();
