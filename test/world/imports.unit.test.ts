import { expect, jest, test } from '@jest/globals';

const PARTS = ['upkeep/reconcile', 'upkeep/gc', 'run/ending/end', 'run/diff', 'board/end', 'store/runs', 'git/git'];

test.each([1, 2, 3, 4, 5])('modules that share others can be imported side by side, %i turns apart', async (turns) => {
  jest.resetModules();
  const imports = [];
  for (const part of PARTS) {
    imports.push(import(`../../src/${part}.js`).then(() => part, String));
    for (let turn = 0; turn < turns ** 3; turn++) await undefined;
  }
  expect(await Promise.all(imports)).toEqual(PARTS);
});
