import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseDuration } from '../../src/config/duration.js';

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  ['2 Hours', 7_200_000],
  ['1 hour, 30 mins', 5_400_000],
  ['1.5h', 5_400_000],
  ['250ms', 250],
  ['90', 90_000],
  [0.5, 500],
  ['0s', 0],
])('%j is %d ms', (value, ms) => {
  expect(parseDuration(value)).toBe(ms);
});

test.each(['', 'soon', '1,5h', '1h30', '1:30', '-5m', '5 moons', '1h or so', '1 0s', -1, Number.NaN, null])(
  '%j is refused rather than guessed at',
  (value) => {
    expect(() => parseDuration(value, '--timeout')).toThrow(/^--timeout: .* is not a duration\. Write "90s"/);
  },
);

test('a duration is the sum of its parts, however they are spelt', () => {
  const units = { ms: 1, s: 1000, secs: 1000, m: 60_000, minutes: 60_000, H: 3_600_000, hrs: 3_600_000, d: 86_400_000 };
  const space = fc.constantFrom('', ' ');
  const part = fc.tuple(fc.nat(999), space, fc.constantFrom(...Object.keys(units)), space);
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const sum = parts.reduce((total, [count, , unit]) => total + count * units[unit], 0);
      expect(parseDuration(parts.flat().join(''))).toBe(sum);
    }),
    { seed: 1, numRuns: 300 },
  );
});
