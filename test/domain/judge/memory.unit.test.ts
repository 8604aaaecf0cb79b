import { describe, expect, test } from '@jest/globals';
import { openBlockers, remember } from '../../../src/domain/judge/memory.js';
import { parseReview } from '../../../src/domain/judge/review.js';
import { passThrough } from '../../../src/domain/judge/synthesis.js';
import { review } from './answers.js';

const blocker = (finding) => ({ finding, severity: 'blocker' });
const ruling = (name, rulings) => ({
  ...review(name),
  earlier: Object.entries(rulings).map(([id, resolved]) => ({ id, resolved })),
});

/** The blockers after each round, which is its change and its reviews. */
function blockersAfter(...rounds) {
  const earlier = [];
  for (const [change, ...reviews] of rounds) earlier.push(remember(passThrough(reviews), [...earlier], change));
  return earlier.map(({ findings }) => findings.map(({ id, description }) => `${id} ${description}`).join(', '));
}

describe('a blocker', () => {
  const first = ['one', review('a', blocker('slow'), blocker('wrong'))];

  test('keeps its id when it is raised again, and no id is used twice', () => {
    const again = ['two', review('a', blocker('new'), blocker('wrong'))];
    expect(blockersAfter(first, again)).toEqual(['B1 slow, B2 wrong', 'B3 new, B2 wrong']);
  });

  test('stands if any reviewer upholds it, and lapses with a new change if none does', () => {
    const rulings = ['two', ruling('a', { B1: true, B2: true }), ruling('b', { B1: true, B2: false })];
    expect(blockersAfter(first, rulings, ['three', review('a')]).slice(1)).toEqual(['B2 wrong', '']);
  });

  test('cannot lapse while the change is the same, nor by going back to it', () => {
    const forgiving = ruling('a', { B1: true, B2: true });
    expect(blockersAfter(first, ['one', forgiving])[1]).toBe('B1 slow, B2 wrong');
    expect(blockersAfter(first, ['two', review('a', blocker('new'))], ['one', review('a')])[2]).toBe(
      'B1 slow, B2 wrong',
    );
  });

  test('that version 0.1 stored is given an id', () => {
    expect(openBlockers([passThrough([review('a', blocker('old'))])], 'any')).toMatchObject([{ id: 'B1' }]);
  });
});

describe("a reviewer's answer", () => {
  const read = (more) => parseReview('a', { answer: JSON.stringify({ findings: [], ...more }) }, ['B1', 'B2']);
  const both = (resolved) => ['B1', 'B2'].map((id) => ({ id, resolved }));

  test.each([
    { verdict: 'request_changes' },
    { decision: 'Do not ship' },
    { approved: false },
    { issues: [{ severity: 'blocker' }] },
    { review: { blockers: ['Week 53 is rejected'] } },
    { verdict: 'REJECT', earlier: both(true) },
    { earlier: [...both(true), { id: 'B1', resolved: false }] },
    { earlier: [{ id: 'B1', resolved: true }] },
    { earlier: [...both(true), { id: 'B9', resolved: false }] },
  ])('with %j is asked for again', (more) => {
    expect(read(more).violations).toEqual([expect.stringMatching(`^${Object.keys(more)[0]}: `)]);
  });

  test.each([
    {},
    { earlier: null, test_changes: null },
    { verdict: 'approve', blockers: [], blocking: 0, approved: true, summary: 'Rejects bad input, as it should.' },
    { issues: [{ severity: 'nit' }] },
    { verdict: 'request_changes', earlier: both(false) },
    { verdict: 'request_changes', findings: [blocker('wrong')] },
  ])('with %j is valid', (more) => {
    expect(read(more)).toHaveProperty('value');
  });
});
