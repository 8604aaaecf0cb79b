import { expect, test } from '@jest/globals';
import {
  checksFeedback,
  combinedFeedback,
  conflictFeedback,
  findingsFeedback,
  protectedFeedback,
  pullRequestFeedback,
} from '../../../src/agents/prompts/feedback.js';
import { passThrough } from '../../../src/domain/judge/synthesis.js';
import { cite, consolidated, review } from '../../domain/judge/answers.js';

const failed = (logTail, changes = {}) => ({
  check: { name: 'test', command: 'npm test', result: 'failed', exitCode: 1, failing: [], log: '/t.log', ...changes },
  logTail,
});

test('a failed check comes with its tests and the end of its log, without terminal codes', () => {
  const log = `${'noise\n'.repeat(50_000)}10%\r100%\r\n\x1b[31mTests: 1 failed\x1b[0m\r\n`;
  const text = checksFeedback([failed(log, { failing: [{ name: 'carries', message: '10 is not 11' }] })]);
  expect(text).toMatch(
    /test: failed with exit 1.*npm test.*carries\s+10 is not 11.*noise\n100%\nTests: 1 failed\n```$/s,
  );
});

test('one noisy check does not crowd out the next', () => {
  const failing = Array.from({ length: 50 }, (_, index) => ({ name: `case ${index}`, message: 'é'.repeat(1000) }));
  const text = checksFeedback(['a', 'b', 'c'].map((name) => failed(`${'x'.repeat(1e5)} end of ${name}`, { failing })));
  expect(text).toMatch(/end of a.*end of b.*end of c/s);
});

test('root causes come first, then blockers in their own words, and dismissed findings not at all', () => {
  const first = review(
    'first',
    { finding: 'Odd name', severity: 'nit' },
    { finding: 'Week 53 fails', severity: 'blocker', file: 'week.ts', line: 3 },
    { finding: 'Too slow', severity: 'blocker' },
  );
  const members = ['Odd', 'Week', 'slow'].map((quote, finding_index) => ({ finding_index, quote }));
  const text = findingsFeedback({
    reviews: [first],
    findings: [
      consolidated([cite(first, 0)]),
      consolidated([cite(first, 1)], { description: 'Long years' }),
      consolidated([cite(first, 2)], { dismissed: true }),
    ],
    clusters: [{ anchor_file: 'week.ts', label: null, members }],
  });
  expect(text).toMatch(/Root causes.*"Week".*must be fixed.*week.ts:3\): Long years.*Week 53 fails.*Odd name/s);
  expect(text).not.toContain('slow');
});

test('a long finding is cut before another is left out', () => {
  const findings = ['x'.repeat(1e5), 'Week 53 fails'].map((finding) => ({ finding, severity: 'blocker' }));
  expect(findingsFeedback(passThrough([review('first', ...findings)]))).toContain('Week 53 fails');
});

const FEEDBACK = {
  checks: (texts) => checksFeedback(texts.map((text) => failed(text, { failing: [{ name: text, message: text }] }))),
  combined: (texts) =>
    combinedFeedback(
      'main',
      texts.map((text) => failed(text)),
    ),
  findings: (texts) =>
    findingsFeedback(passThrough([review('r', ...texts.map((finding) => ({ finding, severity: 'blocker' })))])),
  protected: protectedFeedback,
  conflict: (texts) => conflictFeedback('main', texts),
  'pull request': (texts) =>
    pullRequestFeedback({
      failedChecks: texts.map((summary) => ({ name: 'ci', summary })),
      requests: texts.map((body) => ({ author: 'owner', body })),
    }),
};

test.each(Object.entries(FEEDBACK))('%s feedback has its evidence, in about 20 KB at most', (_, build) => {
  const many = Array.from({ length: 5000 }, (_, index) => `evidence ${index}`);
  for (const texts of [['evidence'], many, ...['語', '`', '\n.'].map((c) => [`evidence${c.repeat(3e5)}evidence`])]) {
    expect(Buffer.byteLength(build(texts))).toBeLessThanOrEqual(20_010);
    expect(build(texts)).toContain('evidence');
  }
  expect(build(many)).toMatch(/and \d+ more/);
});
