import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect } from '@jest/globals';

const top = realpathSync(mkdtempSync(join(tmpdir(), 'gaffer-input-')));
afterAll(() => rmSync(top, { recursive: true, force: true }));

export function write(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content, { mode: 0o755 });
  }
  return root;
}

export const folder = (files = {}) => write(mkdtempSync(join(top, 'é folder ')), files);

export const file = (name, content) => join(folder({ [name]: content }), name);

/** An environment whose PATH holds only empty programs of these names. */
export const pathWith = (...programs) => ({ PATH: folder(Object.fromEntries(programs.map((name) => [name, '']))) });

/** The message with which something is refused as bad input. */
export async function refusal(attempt) {
  const error = await Promise.resolve()
    .then(attempt)
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'GafferError', code: 'invalid_input' });
  return error.message;
}

export const asWindowsSaves = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
