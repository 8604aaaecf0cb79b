import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { excess } from '../../src/git/size-limit.js';
import { isUnder } from '../../src/git/supplied.js';

const LIMIT = { files: 10, bytes: 100 };

test('a flood is named by its own folder, and not by one that also holds real work', () => {
  const flood = Array.from({ length: 30 }, (_, i) => ({ name: `src/generated/${i % 5}/${i}`, bytes: 1 }));
  const work = [
    { name: 'src/week.ts', bytes: 5 },
    { name: 'src/film.mp4', bytes: 500 },
  ];
  expect(excess([...flood, ...work], LIMIT)).toEqual(['src/film.mp4', 'src/generated/']);
});

test('what is not named is within the limit, and nothing is named if all of it is', () => {
  const file = fc.record({ folders: fc.array(fc.constantFrom('a/', 'b/'), { maxLength: 3 }), bytes: fc.nat(120) });
  const fits = (files) => files.length <= LIMIT.files && files.reduce((sum, it) => sum + it.bytes, 0) <= LIMIT.bytes;
  const property = fc.property(fc.array(file, { maxLength: 30 }), (files) => {
    const additions = files.map(({ folders, bytes }, i) => ({ name: folders.join('') + i, bytes }));
    const named = excess(additions, LIMIT);
    expect(fits(additions.filter(({ name }) => !isUnder(named)(name)))).toBe(true);
    expect(named.length === 0).toBe(fits(additions));
  });
  fc.assert(property, { seed: 11 });
});
