import type { Finding, Review } from '../findings.js';
import { type CitedFinding, originalsOf, words } from './originals.js';

const quote = JSON.stringify;

/** Nothing is invented: every provenance entry repeats a finding that a reviewer made. */
export function* invented(reviews: Review[], findings: Finding[]): Generator<string> {
  for (const [index, { provenance }] of findings.entries()) {
    const at = `consolidated_findings[${index}].provenance`;
    if (provenance.length === 0) yield `${at}: is empty. Remove this finding: only reviewers may raise one.`;
    for (const [entry, source] of provenance.entries()) {
      for (const mismatch of mismatches(reviews, source)) yield `${at}[${entry}].${mismatch}`;
    }
  }
}

function* mismatches(reviews: Review[], source: CitedFinding): Generator<string> {
  const name = quote(source.reviewer_name);
  const review = reviews.find(({ reviewer }) => reviewer === source.reviewer_name);
  const original = review?.findings[source.original_index];
  if (!review) {
    yield `reviewer_name: there is no reviewer ${name}. Use one of ${quote(reviews.map(({ reviewer }) => reviewer))}.`;
  } else if (!original) {
    yield `original_index: ${name} has no finding ${source.original_index}. It made ${review.findings.length}, counted from 0.`;
  } else {
    if (source.original_severity !== original.severity) {
      yield `original_severity: ${name} gave "${original.severity}", not "${source.original_severity}".`;
    }
    if (words(source.original_description) !== words(original.finding)) {
      yield `original_description: copy finding ${source.original_index} of ${name} word for word: ${quote(original.finding)}`;
    }
  }
}

/** Nothing is lost: every reviewer's finding is cited exactly once. */
export function* lost(reviews: Review[], findings: Finding[]): Generator<string> {
  const citers = citersIn(findings);
  for (const { reviewer, index, finding } of originalsOf(reviews)) {
    const cited = citers(reviewer, index);
    const which = `Finding ${index} of ${quote(reviewer)}`;
    if (cited.length === 0) yield `${which} is in no provenance list. Cite it, even to dismiss it: ${quote(finding)}`;
    if (cited.length > 1) {
      yield `${which} is cited ${cited.length} times. Cite it exactly once; it is in consolidated_findings ${quote(cited)}.`;
    }
  }
}

/** Looks up the indexes of the consolidated findings that cite a reviewer's finding. */
export function citersIn(findings: Finding[]): (reviewer: string, index: number) => number[] {
  const citers = new Map<string, number[]>();
  for (const [citer, { provenance }] of findings.entries()) {
    for (const { reviewer_name, original_index } of provenance) {
      const key = `${original_index} ${reviewer_name}`;
      const known = citers.get(key);
      if (known) known.push(citer);
      else citers.set(key, [citer]);
    }
  }
  return (reviewer, index) => citers.get(`${index} ${reviewer}`) ?? [];
}
