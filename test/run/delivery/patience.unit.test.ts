import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pauseAfter } from '../../../src/run/delivery/patience.js';

test('a watch that lasts a whole run, however long, takes at most 250 looks', () => {
  const looksIn = (timeout) => {
    let looks = 0;
    for (let waited = 0; waited < timeout; waited += pauseAfter(waited, timeout)) looks++;
    return looks;
  };
  const timeouts = fc.integer({ min: 1000, max: 30 * 86_400_000 });
  fc.assert(
    fc.property(timeouts, (timeout) => expect(looksIn(timeout)).toBeLessThanOrEqual(250)),
    { seed: 1 },
  );
});
