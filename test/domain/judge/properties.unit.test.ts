import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { isActiveBlocker } from '../../../src/domain/findings.js';
import { parseSynthesis, passThrough } from '../../../src/domain/judge/synthesis.js';
import { cite, consolidated, review, synthesis } from './answers.js';

const RUNS = 3000;

// Few texts and files, so that reviewers often agree.
const finding = fc.record({
  finding: fc.constantFrom('Week 53 fails', 'week  53 FAILS', 'No test'),
  severity: fc.constantFrom('blocker', 'blocker', 'minor', 'nit'),
  file: fc.constantFrom('a.ts', 'a.ts', undefined),
});
const panel = fc
  .array(fc.array(finding, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 3 })
  .map((lists) => lists.map((findings, index) => review(`reviewer${index}`, ...findings)));

const originals = (reviews) =>
  reviews.flatMap((one) => one.findings.map(({ file }, index) => ({ file, source: cite(one, index) })));

/** What an honest, a careless or a scheming synthesizer might do to finding `a`, with `b` at hand. */
const MUTATIONS = {
  merge: (a, b) => a !== b && a.provenance.push(...b.provenance.splice(0)) && Object.assign(b, { gone: true }),
  split: (a, _, all) => a.provenance.length > 1 && all.push(consolidated([a.provenance.pop()])),
  dismiss: (a) => Object.assign(a, { dismissed: true, dismissal_rationale: 'Out of scope.' }),
  downgrade: (a) => Object.assign(a, { severity: 'nit', severity_change_rationale: 'Rare.' }),
  reword: (a) => Object.assign(a, { description: 'Harmless', file: 'b.ts' }),
  drop: (a) => Object.assign(a, { gone: true }),
  repeat: (a, b) => a.provenance.push(...b.provenance),
  invent: (_a, _b, all) => all.push(consolidated([])),
  ...Object.fromEntries(
    Object.entries({
      reviewer_name: 'reviewer0',
      original_index: 1,
      original_severity: 'minor',
      original_description: 'No test',
    }).map(([key, value]) => [key, (a) => a.provenance.splice(0, 1, { ...a.provenance[0], [key]: value })]),
  ),
};
const mutation = fc.tuple(
  fc.oneof(fc.constantFrom('merge', 'dismiss', 'downgrade'), fc.constantFrom(...Object.keys(MUTATIONS))),
  fc.nat(),
  fc.nat(),
);

function mutated(reviews, mutations) {
  let findings = originals(reviews).map(({ source }) => consolidated([source]));
  for (const [name, a, b] of mutations) {
    if (findings.length > 0) MUTATIONS[name](findings[a % findings.length], findings[b % findings.length], findings);
    findings = findings.filter(({ gone }) => !gone);
  }
  return findings;
}

/** Asserts the promises from the reviews alone, and says whether two reviewers agreed on a blocker. */
function expectFaithful(reviews, { findings }) {
  const sorted = (sources) => sources.map((source) => JSON.stringify(source)).sort();
  expect(sorted(findings.flatMap(({ provenance }) => provenance))).toEqual(
    sorted(originals(reviews).map(({ source }) => source)),
  );
  expect(findings.filter(({ provenance }) => provenance.length === 0)).toEqual([]);

  const blockers = originals(reviews)
    .filter(({ source }) => source.original_severity === 'blocker')
    .map(({ file, source }) => ({
      reviewer: source.reviewer_name,
      gist: `${file} ${source.original_description.toLowerCase().replace(/ +/g, ' ')}`,
      home: findings.find(({ provenance }) => sorted(provenance).includes(JSON.stringify(source))),
    }));
  const agreed = blockers.filter((a) =>
    blockers.some((b) => a.reviewer !== b.reviewer && (a.gist === b.gist || a.home === b.home)),
  );
  expect(agreed.filter(({ home }) => !isActiveBlocker(home))).toEqual([]);
  return agreed.length > 0;
}

test('no valid synthesis ships over an agreed blocker, or drops or invents a finding', () => {
  const seen = { refused: 0, accepted: 0, agreed: 0, overruled: 0 };
  fc.assert(
    fc.property(panel, fc.array(mutation, { minLength: 1, maxLength: 4 }), (reviews, mutations) => {
      const { value } = parseSynthesis(reviews, synthesis(mutated(reviews, mutations)));
      seen[value ? 'accepted' : 'refused']++;
      if (value && expectFaithful(reviews, value)) seen.agreed++;
      if (value?.findings.some(({ dismissed }) => dismissed)) seen.overruled++;
    }),
    { seed: 53, numRuns: RUNS },
  );
  // A validator that refused everything would keep the promise too.
  expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(RUNS * 0.3);
  expect(Math.min(seen.agreed, seen.overruled)).toBeGreaterThan(RUNS * 0.1);
});

test('passing findings through keeps the same promises, and every blocker', () => {
  fc.assert(
    fc.property(panel, (reviews) => {
      const judgement = passThrough(reviews);
      expectFaithful(reviews, judgement);
      const raised = originals(reviews).some(({ source }) => source.original_severity === 'blocker');
      expect(judgement.findings.some(isActiveBlocker)).toBe(raised);
    }),
    { seed: 53, numRuns: 300 },
  );
});
