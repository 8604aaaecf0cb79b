import { describe, expect, test } from '@jest/globals';
import { isActiveBlocker } from '../../../src/domain/findings.js';
import { parseSynthesis, passThrough } from '../../../src/domain/judge/synthesis.js';
import { cite, consolidated, review, synthesis } from './answers.js';

const finding = (text, severity = 'blocker', file = 'src/week.ts') => ({ finding: text, severity, file });
const first = review('first', finding('Week 53 is rejected'), finding('The year is read in local time', 'minor'));
const second = review('second', finding('Long years fail to parse'));
const [week53, localTime, longYears] = [cite(first, 0), cite(first, 1), cite(second, 0)];
const DISMISSED = { dismissed: true, dismissal_rationale: 'The task rules it out.' };
const DOWNGRADED = { severity: 'nit', severity_change_rationale: 'It is rare.' };

const judge = (findings, changes = {}, reviews = [first, second]) =>
  parseSynthesis(reviews, synthesis(findings, changes));
const merged = (changes = {}) => consolidated([week53, longYears], changes);
const minor = (changes = {}) => consolidated([localTime], changes);
const refusal = (...patterns) => ({ violations: patterns.map((pattern) => expect.stringMatching(pattern)) });

describe('the verdict is computed', () => {
  test('from the blockers, whatever the summary says', () => {
    const { value } = judge([merged(), minor()], { synthesis_summary: 'Ship it.' });
    expect(value.findings.map(isActiveBlocker)).toEqual([true, false]);
  });

  test('so an unknown field is refused at any depth', () => {
    expect(judge([merged(), minor()], { verdict: 'ship' })).toEqual(refusal(/^answer: .*"verdict"/));
    expect(judge([merged({ waived: true }), minor()])).toEqual(refusal(/^consolidated_findings\[0\]: .*"waived"/));
    expect(judge([merged(), consolidated([{ ...localTime, x: 1 }])])).toEqual(refusal(/provenance\[0\]: .*"x"/));
  });
});

describe('nothing is invented', () => {
  const citing = (changes) => judge([merged(), consolidated([{ ...localTime, ...changes }])]);

  test('though whitespace may differ', () => {
    expect(citing({ original_description: ' The year is\n  read in local time' })).toHaveProperty('value');
  });

  test('so a finding needs provenance', () => {
    expect(judge([merged(), minor(), consolidated([])])).toEqual(refusal(/\[2\]\.provenance: is empty/));
  });

  test.each([
    [{ reviewer_name: 'third' }, /reviewer_name: there is no reviewer "third".*\["first","second"\]/],
    [{ original_index: 2 }, /original_index: "first" has no finding 2/],
    [{ original_severity: 'nit' }, /original_severity: "first" gave "minor", not "nit"/],
    [{ original_description: 'the year is read in local time' }, /word for word: "The year is read in local time"/],
    [{ original_description: 'The year is read' }, /word for word/],
  ])('so %j is refused', (changes, violation) => {
    expect(citing(changes).violations[0]).toMatch(violation);
  });
});

describe('nothing is lost', () => {
  test('when a finding is kept as dismissed', () => {
    expect(judge([merged(), minor(DISMISSED)]).value.findings).toHaveLength(2);
  });

  test('so a finding is neither left out nor cited twice', () => {
    expect(judge([merged()])).toEqual(refusal(/Finding 1 of "first" is in no provenance list/));
    expect(judge([merged(), minor(), minor()])).toEqual(refusal(/Finding 1 of "first" is cited 2 times.*\[1,2\]/));
    expect(judge([merged(), consolidated([localTime, localTime])])).toEqual(refusal(/is cited 2 times/));
  });
});

describe.each([
  ['dismissed', DISMISSED],
  ['downgraded', DOWNGRADED],
])('a blocker can be %s', (_, overruled) => {
  const pair = (a, b) => {
    const reviews = [review('first', a), review('second', b)];
    return { reviews, sources: reviews.map((one) => cite(one, 0)) };
  };

  test('unless two reviewers raised it', () => {
    expect(judge([merged(overruled), minor()])).toEqual(refusal(/\[0\]: cannot be dismissed.*"first" and "second"/));
  });

  test('when one reviewer raised it twice', () => {
    const twice = review('first', finding('Week 53 is rejected'), finding('Week 53 is rejected'));
    expect(judge([consolidated([cite(twice, 0), cite(twice, 1)], overruled)], {}, [twice])).toHaveProperty('value');
  });

  test('when the other reviewer thought it minor', () => {
    const { reviews, sources } = pair(finding('Week 53 is rejected'), finding('Week 53 is rejected', 'minor'));
    expect(judge([consolidated(sources, overruled)], {}, reviews)).toHaveProperty('value');
  });

  test('but not by splitting it in two', () => {
    const { reviews, sources } = pair(finding('Week 53 fails'), finding('week  53\nFAILS', 'blocker', './src/week.ts'));
    const split = (changes) => judge([consolidated([sources[0]]), consolidated([sources[1]], changes)], {}, reviews);
    expect(split({})).toHaveProperty('value');
    expect(split({ ...overruled, file: 'other.ts' })).toEqual(refusal(/\[1\]: cannot be split off/));
  });

  test('when the same words are about another file', () => {
    const { reviews, sources } = pair(finding('No test'), finding('No test', 'blocker', 'src/day.ts'));
    const findings = [consolidated([sources[0]]), consolidated([sources[1]], overruled)];
    expect(judge(findings, {}, reviews)).toHaveProperty('value');
  });
});

describe('reasons are given', () => {
  test('but none is needed for a severity that one of the reviewers gave', () => {
    const findings = [consolidated([longYears, localTime], { severity: 'minor' }), consolidated([week53])];
    expect(judge(findings)).toHaveProperty('value');
  });

  test.each([null, undefined, '', ' \n'])('and %j is none', (blank) => {
    expect(judge([merged(), minor({ dismissed: true, dismissal_rationale: blank })])).toEqual(
      refusal(/\[1\]\.dismissal_rationale: is missing/),
    );
    expect(judge([merged(), minor({ severity: 'blocker', severity_change_rationale: blank })])).toEqual(
      refusal(/\[1\]\.severity_change_rationale: is missing/),
    );
    expect(judge([merged(), minor()], { synthesis_summary: blank })).toEqual(refusal(/^synthesis_summary: /));
  });
});

describe('a cluster', () => {
  const [long, local] = [
    { finding_index: 0, quote: 'Long years' },
    { finding_index: 1, quote: 'read in local time' },
  ];
  const cluster = { anchor_file: 'src/week.ts', label: 'local time', members: [long, local] };
  const findings = [merged({ description: 'Our own wording' }), minor()];
  const clustered = (changes) => judge(findings, { root_cause_clusters: [{ ...cluster, ...changes }] });

  test('groups findings and leaves them as they are', () => {
    expect(clustered({}).value).toEqual({ ...judge(findings).value, clusters: [cluster] });
    expect(clustered({ label: null })).toHaveProperty('value');
  });

  test.each([
    ['one member', { members: [local] }, /two or more different/],
    ['one member twice', { members: [local, local] }, /two or more different/],
    ['a repeated member', { members: [long, local, local] }, /names a finding twice/],
    ['a member that does not exist', { members: [local, { ...long, finding_index: 2 }] }, /there is no/],
    ['members in another file', { anchor_file: 'src/day.ts' }, /not the anchor_file "src\/day.ts"/],
    ["the synthesizer's words as a quote", { members: [local, { ...long, quote: 'own wording' }] }, /\[1\]\.quote/],
    ["another member's words as a quote", { members: [local, { ...long, quote: 'local time' }] }, /\[1\]\.quote/],
    ['a blank quote', { members: [local, { ...long, quote: ' ' }] }, /quote: must not be blank/],
    ['a label that is in no quote', { label: 'time zones' }, /label: must be copied/],
  ])('with %s is refused', (_, changes, violation) => {
    expect(clustered(changes).violations[0]).toMatch(violation);
  });
});

test('without a synthesizer, exact duplicates merge at their gravest and all else stands', () => {
  const { findings } = passThrough([
    review('first', finding('Odd name', 'nit'), finding('No test', 'minor')),
    review('second', finding('No  test'), finding('No test', 'minor', 'src/day.ts')),
  ]);
  expect(findings.map(({ severity, file, provenance }) => [severity, file, provenance.length])).toEqual([
    ['blocker', 'src/week.ts', 2],
    ['minor', 'src/day.ts', 1],
    ['nit', 'src/week.ts', 1],
  ]);
});
