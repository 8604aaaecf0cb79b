import { expect, test } from '@jest/globals';
import { Batches } from '../../src/git/batch.js';

test('questions that are put together are asked together, and a bad one fails alone', async () => {
  const calls = [];
  const double = new Batches().add(async (numbers) => {
    calls.push(numbers);
    if (numbers.includes(0)) throw new Error('Zero.');
    return numbers.map((it) => 2 * it);
  });
  const ask = (...numbers) => Promise.all(numbers.map((it) => double(it).catch(({ message }) => message)));

  expect(await ask(1, 2)).toEqual([2, 4]);
  expect(await ask(3, 0, 4)).toEqual([6, 'Zero.', 8]);
  expect(calls).toEqual([[1, 2], [3, 0, 4], [3], [0], [4]]);
});
