import type { Finding, Review } from '../findings.js';

/** Gravest first. */
export const SEVERITIES = ['blocker', 'minor', 'nit'] as const;

export type CitedFinding = Finding['provenance'][number];

/** A finding as its reviewer wrote it. */
export type Original = Review['findings'][number] & { reviewer: string; index: number };

export const originalsOf = (reviews: Review[]): Original[] =>
  reviews.flatMap(({ reviewer, findings }) => findings.map((finding, index) => ({ ...finding, reviewer, index })));

export function originalOf(reviews: Review[], source: CitedFinding): Review['findings'][number] | undefined {
  const original = reviews.find(({ reviewer }) => reviewer === source.reviewer_name)?.findings[source.original_index];
  // A blocker that was carried over cites the reviews of an earlier round.
  return original && words(original.finding) === words(source.original_description) ? original : undefined;
}

/** The places that a finding's reviewers pointed at, such as "src/a.ts:3". */
export function placesOf(reviews: Review[], finding: Finding): string[] {
  const places = finding.provenance.flatMap((source) => {
    const { file, line } = originalOf(reviews, source) ?? {};
    return file ? [line ? `${file}:${line}` : file] : [];
  });
  return places.length === 0 && finding.file ? [finding.file] : [...new Set(places)];
}

/** Text for comparing word for word. */
export const words = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A path for comparing. */
export const plainPath = (file: string | null | undefined): string => (file ?? '').trim().replace(/^\.\//, '');

export function groupBy<T>(items: T[], keyOf: (item: T) => unknown[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
