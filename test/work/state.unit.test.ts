import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { foldTasks, withoutRun } from '../../src/domain/board.js';
import { blankRun } from '../../src/domain/fold.js';
import { stateOf, workOf } from '../../src/domain/work.js';
import { greenPart } from '../../src/run/landing/halving.js';

const SHIPPED = { status: 'shipped', reason: 'verified' };
const ASKED = { status: 'unresolved', reason: 'needs_input' };
const RED = { status: 'rejected', reason: 'checks_failed' };
const BUSY = { status: 'unresolved', reason: 'target_busy' };

test.each([
  [{ outcome: null }, 'running'],
  [{ outcome: SHIPPED }, 'ready'],
  [{ outcome: SHIPPED, outdated: true }, 'stale'],
  [{ outcome: SHIPPED, outdated: true, left: true }, 'failed'],
  [{ outcome: SHIPPED, outdated: true, left: true, landed: true }, 'landed'],
  [{ outcome: SHIPPED, discarded: true }, 'discarded'],
  [{ outcome: SHIPPED, discarded: true, landed: true }, 'landed'],
  [{ outcome: ASKED, outdated: true }, 'question'],
  [{ outcome: ASKED, discarded: true }, 'discarded'],
  [{ outcome: RED }, 'failed'],
  [{ outcome: RED, landed: true }, 'landed'],
  [{ outcome: BUSY }, 'failed'],
  [{ outcome: { status: 'already_done' } }, 'landed'],
])('%j is %s', (facts, state) => expect(stateOf(facts)).toBe(state));

describe('work that was built on other work', () => {
  const work = (id, { outcome = SHIPPED, landed = false, left = undefined, on = [], ...more } = {}) => {
    const known = { workflowId: id, task: { id: id.toUpperCase(), title: '' }, repo: '/r', startedAt: '' };
    const run = blankRun({ ...known, commit: id, branch: id, boardId: 'board-1', outcome, ...more });
    const needs = on.map((need) => (need.builtOn ? need : { work: need, builtOn: need.run }));
    return workOf(run, { landed, left, needs });
  };
  const retried = (need) => ({ work: need, builtOn: { id: 'old', commit: 'old' } });
  const chain = (...ids) => ids.reduce((on, id) => [work(id, { on })], [])[0];
  const LEFT = { target: 'main', message: 'It conflicts.' };

  test.each([
    ['that is ready', work('a'), 'ready', 'merge a b'],
    ['that has landed', work('a', { landed: true }), 'ready', 'merge b'],
    ['at the end of a long chain', chain('x', 'y', 'z'), 'ready', 'merge board-1'],
    ['that was only checked again', { work: work('a'), builtOn: { id: 'old', commit: 'a' } }, 'ready', 'merge a b'],
    ['that was discarded', work('a', { settlement: { result: 'discarded' } }), 'stale', 'retry b'],
    ['that a merge left', work('a', { left: LEFT }), 'stale', 'retry board-1'],
    ['whose retry has shipped', retried(work('a')), 'stale', 'retry b'],
    ['whose retry has landed', retried(work('a', { landed: true })), 'stale', 'retry b'],
    ['whose retry has failed', retried(work('a', { outcome: RED })), 'stale', 'retry board-1'],
    ['whose retry asks', retried(work('a', { outcome: ASKED })), 'stale', 'retry a your answer'],
    ['whose retry is going', retried(work('a', { outcome: null })), 'stale', 'attach a'],
    ['that is stale', work('a', { on: [retried(work('x'))] }), 'stale', 'retry board-1'],
    [
      'that waits for an answer further down',
      work('a', { on: [retried(work('x', { outcome: ASKED }))] }),
      'stale',
      'retry x your answer',
    ],
  ])('%s', (_, need, state, next) => {
    expect(work('b', { on: [need] })).toMatchObject({ state, next: ['gaffer', ...next.split(/ (?!answer)/)] });
  });

  test('lands with it, where only a busy checkout was in its way', () => {
    expect(work('b', { outcome: BUSY, on: [work('a')] }).next).toEqual(['gaffer', 'merge', 'a', 'b']);
  });
});

test("a blocked task names the tasks at the root, and a board's unstarted tasks are given up with it", () => {
  const plan = Object.entries({ A: [], B: ['A'], C: [], D: ['B', 'C'], E: [] }).map(([id, needs]) => ({ id, needs }));
  const results = new Map(['A', 'C'].map((id) => [id, withoutRun('errored', '')]));
  const fold = (circumstances) => foldTasks(plan, results, new Map(), circumstances);
  expect(fold().map(({ state, blockedBy }) => blockedBy ?? state)).toEqual([
    'failed',
    ['A'],
    'failed',
    ['A', 'C'],
    'waiting',
  ]);
  expect(new Set(fold({ ended: true, discarded: true }).map(({ state }) => state))).toEqual(new Set(['discarded']));
});

test('halving finds the first layer that fails, in few checks', () =>
  fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 500 }), fc.nat(600), async (count, sound) => {
      let checks = 0;
      const { green, failed } = await greenPart(count, async (tried) => (++checks && tried > sound ? [tried] : []));
      expect([green, failed]).toEqual(sound < count ? [sound, [sound + 1]] : [count, []]);
      expect(checks).toBeLessThanOrEqual(sound < count ? 2 + Math.log2(count) : 1);
    }),
    { seed: 1 },
  ));
