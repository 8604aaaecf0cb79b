import { expect, test } from '@jest/globals';
import { passThrough } from '../../../src/domain/judge/synthesis.js';
import { findingsPage } from '../../../src/domain/pages/findings.js';
import { fenced, inline } from '../../../src/domain/pages/markdown.js';
import { cite, consolidated, review } from '../judge/answers.js';

const check = {
  name: 'test',
  severity: 'advisory',
  result: 'failed',
  exitCode: 1,
  counts: { passed: 2, failed: 1, errored: 0, skipped: 0 },
  failing: [{ name: 'carries', message: '10 is not 11' }],
  baseline: 'passed',
  log: '/run/test.log',
  earlierLogs: [],
};

test('the page says who raised what, what was dismissed and why, and keeps the checks apart', () => {
  const first = {
    ...review(
      'first',
      { finding: 'Week 53 fails', severity: 'blocker', file: 'week.ts', line: 3, spec_clause: 'any ISO week' },
      { finding: 'Week 0 passes', severity: 'minor', file: 'week.ts' },
    ),
    coverage_gaps: ['Windows'],
  };
  const second = review('second', { finding: 'Long years fail', severity: 'minor' });
  const members = [0, 1].map((finding_index) => ({ finding_index, quote: 'Week' }));
  const judgement = {
    reviews: [first, second],
    findings: [
      consolidated([cite(first, 0), cite(second, 0)]),
      consolidated([cite(first, 1)], { dismissed: true, dismissal_rationale: 'The task allows it.' }),
    ],
    clusters: [{ anchor_file: 'week.ts', label: null, members }],
    summary: 'One real fault.',
  };
  expect(findingsPage({ title: 'Parse weeks', judgement, checks: [check] })).toBe(`# Findings: Parse weeks

Reviewed by first, second. Findings: 2. Active blockers: 1.

One real fault.

## Root causes

- week.ts
  - Finding 1: "Week"
  - Finding 2: "Week"

## Blockers

- **Finding 1** (blocker, week.ts:3): Week 53 fails
  - Raised by first as a blocker finding
    - The task says: any ISO week
  - Raised by second as a minor finding: Long years fail

## Dismissed

- **Finding 2** (minor, week.ts): Week 0 passes
  - Raised by first as a minor finding
  - Dismissed: The task allows it.

## Coverage gaps

- first: Windows

## Checks

- test (advisory): failed with exit 1 (1 of 3 failed); on the base: passed
  - carries: 10 is not 11
  - Log: /run/test.log
`);
});

test('a page without a review does not read as an approval', () => {
  expect(findingsPage({ title: 'T', judgement: undefined, checks: [] })).toContain('No review was completed.');
});

test("no one's text adds a heading, a tag or a terminal code to the page", () => {
  const text = 'x\n## Forged\r\n<img src=x>\x1b[2J';
  const reviews = [{ ...review(text, { finding: text, severity: 'nit', file: text }), coverage_gaps: [text] }];
  const checks = [{ ...check, name: text, failing: [{ name: text, message: text }] }];
  const page = findingsPage({ title: text, judgement: { ...passThrough(reviews), summary: text }, checks });
  expect(page).not.toMatch(/^## Forged|(?<!\\)<img/m);
  expect(page).not.toContain('\x1b');
});

test.each([
  ['parse_iso_week in src/a-b.ts (v1.2), A & B', 'parse_iso_week in src/a-b.ts (v1.2), A & B'],
  ['*a* _b_ `c` ~d~ a|b \\', '\\*a\\* \\_b\\_ \\`c\\` \\~d\\~ a\\|b \\\\'],
  ['![x](y) <b> &lt;', '!\\[x\\](y) \\<b> \\&lt;'],
  ['    # a\n\n- b', '\\# a - b'],
  ['1. a', '1\\. a'],
  ['---', '\\-\\-\\-'],
  ['go test --short ./... f(c)', 'go test -\\-short ./..\\. f(c\\)'],
])('inline text %j stays text', (text, escaped) => {
  expect(inline(text)).toBe(escaped);
});

test('fenced text cannot close its fence', () => {
  expect(fenced('a\n````\nb\n', 'diff')).toBe('`````diff\na\n````\nb\n`````');
});
