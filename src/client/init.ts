import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, GafferError } from '../domain/errors.js';
import { findRepository } from '../git/repository.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { initialConfig } from '../run/input/init.js';
import type { Session } from './session.js';

export async function init(session: Session, repo = '.'): Promise<{ file: string; text: string }> {
  const env = captureEnvironment(session.env);
  const { root } = await findRepository(repo, env);
  const file = join(root, 'gaffer.toml');
  const text = await initialConfig(root, env);
  await writeFile(file, text, { flag: 'wx' }).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw new GafferError('invalid_input', `${file} exists already. Edit it, or remove it to start afresh.`);
  });
  return { file, text };
}
