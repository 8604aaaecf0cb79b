// What a person must see of a test that was changed: each line that it no longer has, and the one in its place.
import { closest, distance } from 'fastest-levenshtein';
import { clip } from '../text.js';
import type { Edit } from './crossing.js';
import type { ChangedAssertion } from './proof.js';
import { without } from './roster.js';

const MOST = 50;
const MOST_CANDIDATES = 200;
const LONGEST = 200;

/** An expected value is as often in a table of cases as in an assertion. */
const CLAIMS = /assert|expect|should|require\.|want|raises|throws|^if |["'\d]/i;

export function changedAssertions(tests: Edit[]): ChangedAssertion[] {
  const linesOf = (source = '') =>
    source.split('\n').flatMap((whole, index) => {
      const text = clip(whole.trim(), LONGEST);
      return CLAIMS.test(text) ? { text, line: index + 1 } : [];
    });
  const found: ChangedAssertion[] = [];
  for (const { path: file, ...edit } of tests) {
    const [old, now] = [linesOf(edit.before), linesOf(edit.after)];
    const written = without(now, old, ({ text }) => text).slice(0, MOST_CANDIDATES);
    for (const { text: before } of without(old, now, ({ text }) => text).slice(0, MOST - found.length)) {
      const nearest = closest(before, ['', ...written.map(({ text }) => text)]);
      const index = written.findIndex(({ text }) => text === nearest && distance(before, text) < before.length * 0.7);
      const [heir] = index === -1 ? [] : written.splice(index, 1);
      found.push({ file, line: heir?.line ?? null, before, after: heir?.text ?? null });
    }
  }
  return found;
}
