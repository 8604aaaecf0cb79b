import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { counts, evidenceIn, folder, fromLog, recorded } from './scratch.js';

test('a summary reads the same in any order', async () => {
  const parts = ['1 failed', '3 passed', '2 errors', '4 skipped', '9 warnings'];
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(parts, { minLength: parts.length }), async (order) => {
      expect((await fromLog(`==== ${order.join(', ')} in 61.02s (0:01:01) ====`)).counts).toEqual(counts(3, 1, 2, 4));
    }),
    { seed: 53, numRuns: 20 },
  );
});

test.each(['', 'All 12 tests passed\n', '3 passed\n', 'Tests: all good\n', 'ok 1 - a\n', '\0\ufffd'])(
  'the output %j gives no counts',
  async (log) => expect(await fromLog(log)).toEqual({ counts: null, failing: [], warnings: [] }),
);

test('a check that left no log has no counts', async () => {
  expect((await evidenceIn(folder())).counts).toBeNull();
});

test('the runs in one log add up', async () => {
  const log = ['pytest.log', 'pytest-quiet.log', 'jest.log', 'jest.log'].map(recorded).join('');
  expect((await fromLog(log)).counts).toEqual(counts(12, 4, 2, 8));
});

test('a long log is read as a short one is, wherever its summaries lie', async () => {
  const copies = 1000;
  const log = `${recorded('node-colour.log')}${'x'.repeat(3e6)}\n${recorded('mocha-colour.log').repeat(copies * 4)}`;
  expect((await fromLog(log + recorded('node.log').repeat(copies))).counts).toEqual(
    counts(3 + 15 * copies, 2 + 6 * copies, 0, 2 + 10 * copies),
  );
});
