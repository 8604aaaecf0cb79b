import { expect, test } from '@jest/globals';
import { choose, furthest } from '../../src/domain/rivals/choice.js';

const SOUND = { missedSteers: 0, isWeakened: false, isVerified: true, examFailures: 0 };
const finalists = (flaws = {}) => ['a', 'b', 'c'].map((name) => ({ name, ...SOUND, ...flaws[name] }));
/** "ab": a's test fails on b. */
const upsets = (...pairs) => pairs.map(([author, on]) => ({ author, on, file: 'x' }));
const PREFERS_C = { ranking: ['nobody', 'c', 'b', 'a'], reason: 'It is plainer.' };

test.each([
  ['the first, where nothing differs', {}, [], undefined, 'a', 'first in the configuration'],
  ["a reviewer's, among equals", {}, [], PREFERS_C, 'c', 'It is plainer.'],
  ['evidence before tests', { a: { isVerified: false }, c: { isVerified: false } }, ['ab'], PREFERS_C, 'b', 'evidence'],
  [
    'one that heard the steer',
    { a: { missedSteers: 1 }, b: { isVerified: false }, c: { missedSteers: 1 } },
    [],
    undefined,
    'b',
    'evidence',
  ],
  [
    'fewer failures in the exam',
    { a: { examFailures: 2 }, b: { examFailures: 2 }, c: { examFailures: 1 } },
    [],
    undefined,
    'c',
    'evidence',
  ],
  ['tests before a reviewer', {}, ['ba'], PREFERS_C, 'b', 'passes the tests of "a", which fails'],
  ['the one that beats most', {}, ['ba', 'ca', 'cb'], undefined, 'c', '"a", "b", which each fail'],
  ["neither of two that fail each other's", {}, ['bc', 'cb'], undefined, 'a', 'first in the configuration'],
  ['only among the equals at the top', {}, ['ac', 'bc'], PREFERS_C, 'b', 'by a reviewer'],
])('the choice is %s', (_, flaws, pairs, opinion, name, why) => {
  expect(choose(finalists(flaws), upsets(...pairs), opinion)).toEqual({ name, reason: expect.stringContaining(why) });
});

test.each([
  [['checks_failed', 'needs_input'], 1],
  [['checks_failed', 'hidden_tests_failed', 'agent_failed'], 1],
  [['agent_failed', 'checks_failed', 'checks_failed'], 1],
  [['requested', 'requested'], 0],
])('of %j, rival %i stands for the task', (reasons, index) => {
  const rivals = reasons.map((reason, at) => ({
    name: `${at}`,
    wasReady: false,
    run: { outcome: { reason }, commit: 'c' },
  }));
  expect(furthest(rivals).name).toBe(`${index}`);
});
