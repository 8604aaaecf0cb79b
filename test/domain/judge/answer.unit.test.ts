import { setFlagsFromString } from 'node:v8';
import { describe, expect, test } from '@jest/globals';
import { parseReview, reviewSchema } from '../../../src/domain/judge/review.js';
import { parseAssessment } from '../../../src/domain/judge/supervision.js';
import { parseSynthesis, synthesisSchema } from '../../../src/domain/judge/synthesis.js';
import { LIMITS } from '../../../src/domain/limits.js';

// As V8 does by itself in a process that has lived long, such as a worker.
setFlagsFromString('--no-regexp-optimization');

const BLOCKER = { finding: 'The ```json fence is never closed', severity: 'blocker' };
const FINAL = JSON.stringify({ findings: [BLOCKER] }, null, 2);
const DRAFT = '```json\n{"findings": []}\n```\n';
const read = (answer, structured?) => parseReview('first', { answer, structured });

describe('the last json or unlabelled fence is the answer', () => {
  test.each([
    ['no fence at all', `\ufeff${FINAL}\n`],
    ['after a draft', `${DRAFT}On reflection:\n\`\`\`json\n${FINAL}\n\`\`\`\nThat is all.`],
    ['unlabelled', `${DRAFT}\`\`\`\n${FINAL}\n\`\`\``],
    ['labelled in capitals', `${DRAFT}\`\`\` JSON\n${FINAL}\n\`\`\``],
    ['with CRLF', `${DRAFT}\`\`\`json\n${FINAL}\n\`\`\`\n`.replaceAll('\n', '\r\n')],
    ['indented', `${DRAFT}1. Answer:\n     \`\`\`json\n${FINAL}\n     \`\`\``],
    ['of tildes', `${DRAFT}~~~json\n${FINAL}\n~~~`],
    ['never closed', `${DRAFT}\`\`\`json\n${FINAL}`],
    ['on one line', `${DRAFT}\`\`\`json ${JSON.stringify({ findings: [BLOCKER] })}\`\`\``],
    ['before another language', `\`\`\`json\n${FINAL}\n\`\`\`\n\`\`\`ts\n{"findings": []}\n\`\`\`\nDone.`],
    ['before a fence that quotes one', `\`\`\`json\n${FINAL}\n\`\`\`\n\`\`\`\`md\n${DRAFT}\`\`\`\``],
  ])('%s', (_, answer) => {
    expect(read(answer).value.findings).toEqual([BLOCKER]);
  });

  test.each([
    ['broken JSON', `${DRAFT}\`\`\`json\n{"findings": [\n\`\`\``, /last json or unlabelled fence/],
    ['cut off', `${DRAFT}\`\`\`json\n{"findings": [{"fin`, /last json or unlabelled fence/],
    ['empty', `${DRAFT}\`\`\`json\n\`\`\``, /last json or unlabelled fence/],
    ['opened in mid-line', `${DRAFT}Rather: \`\`\`json\n${FINAL}\n\`\`\``, /last json or unlabelled fence/],
    ['of the wrong shape', `${DRAFT}\`\`\`json\n{}\n\`\`\``, /^findings: .*expected array/],
    ['only in another language', '```yaml\n{"findings": []}\n```', /no fence that is labelled json/],
  ])('and is refused when it is %s', (_, answer, violation) => {
    expect(read(answer)).toEqual({ violations: [expect.stringMatching(violation)] });
  });

  test('unless the agent gave structured output, valid or not', () => {
    expect(read(DRAFT, { findings: [BLOCKER] }).value.findings).toEqual([BLOCKER]);
    expect(read(DRAFT, { findings: 'none' })).toHaveProperty('violations');
    expect(read(DRAFT, null).value.findings).toEqual([]);
  });
});

describe('a review', () => {
  test.each(['', ' \n', 'I approve. LGTM!', '"approve"', 'null', '[]', '{"verdict": "approve"}'])(
    'of %j is no approval',
    (answer) => expect(read(answer)).toEqual({ violations: [expect.any(String)] }),
  );

  test('loses a verdict that the reviewer added, and its nulls', () => {
    const findings = [{ ...BLOCKER, file: null, line: null, spec_clause: null }];
    expect(read(JSON.stringify({ verdict: 'ship', findings, coverage_gaps: null }))).toStrictEqual({
      value: { reviewer: 'first', findings: [BLOCKER], coverage_gaps: [], dismissed_concerns: [] },
    });
  });

  test('is told each fault by its place', () => {
    expect(read(JSON.stringify({ findings: [BLOCKER, { finding: ' ', severity: 'major' }] })).violations).toEqual([
      'findings[1].finding: must not be blank',
      expect.stringMatching(/^findings\[1\]\.severity: .*"blocker"\|"minor"\|"nit"/),
    ]);
  });
});

test.each([
  ['a review of bad findings', () => read(`{"findings": [${'0,'.repeat(LIMITS.answerBytes / 2 - 20)}0]}`)],
  ...[...'`~{[ a'].map((sign) => [`a run of "${sign}"`, () => read(sign.repeat(LIMITS.answerBytes))]),
  [
    'a synthesis of bad provenance',
    () => parseSynthesis([], { answer: `{"consolidated_findings": [{"provenance": [${'{},'.repeat(1e6)}{}]}]}` }),
  ],
  ['a synthesis with a huge key', () => parseSynthesis([], { answer: JSON.stringify({ ['k'.repeat(1e6)]: 1 }) })],
])('the violations of %s stay short', (_, parse) => {
  const { violations } = parse();
  expect(violations.length).toBeGreaterThan(0);
  expect(violations.join('\n').length).toBeLessThan(10_000);
});

test('a long valid review is read whole', () => {
  expect(read(JSON.stringify({ findings: Array(5000).fill(BLOCKER) })).value.findings).toHaveLength(5000);
});

test('the schemas ask for no verdict, and require only what the contract does', () => {
  expect(reviewSchema.required).toEqual(['findings']);
  expect(synthesisSchema).toMatchObject({
    required: ['consolidated_findings', 'synthesis_summary'],
    additionalProperties: false,
  });
  expect(JSON.stringify([reviewSchema, synthesisSchema])).not.toContain('verdict');
});

test("a supervisor's steer needs words, and its other actions do not", () => {
  const assess = (answer) => parseAssessment({ answer: JSON.stringify(answer) });
  expect(assess({ action: 'steer', message: 'Use UTC.' })).toEqual({ value: { action: 'steer', message: 'Use UTC.' } });
  expect(assess({ action: 'continue' })).toEqual({ value: { action: 'continue', message: '' } });
  expect(assess({ action: 'steer', message: ' ' }).violations).toEqual([expect.stringMatching(/^message: /)]);
  expect(assess({ action: 'pause' }).violations).toEqual([expect.stringMatching(/^action: /)]);
});
