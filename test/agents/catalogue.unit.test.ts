import { basename, dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { assertInstalled } from '../../src/agents/catalogue.js';

const [folder, program] = [dirname(process.execPath), basename(process.execPath)];
const check = (agent, PATH, cwd) => () => assertInstalled({ args: [], ...agent }, { PATH }, cwd);

test('a missing program is refused with the way to get it', () => {
  const refusal = { code: 'missing_program', message: expect.stringContaining('npm install -g @openai/codex') };
  expect(check({ kind: 'codex' }, '/no/such/folder', '/')).toThrow(expect.objectContaining(refusal));
});

test("a program is looked for on the submitter's PATH, and a path from the repository", () => {
  expect(check({ kind: 'pi', command: program }, folder, '/')).not.toThrow();
  expect(check({ kind: 'pi', command: program }, '/no/such/folder', folder)).toThrow('not on PATH');
  expect(check({ kind: 'pi', command: `./${program}` }, '/no/such/folder', folder)).not.toThrow();
  expect(check({ kind: 'acp', command: 'any bash | at all' }, '/no/such/folder', '/')).not.toThrow();
});
