import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { initialConfig } from '../config/init.js';
import { loadConfig } from '../config/load.js';
import { codeOf, invalidInput } from '../domain/errors.js';
import { findRepository } from '../git/repository.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { probeSandbox } from '../sandbox/probe.js';
import type { ClientContext } from './context.js';
import { trySuite } from './suite.js';

export async function init(context: ClientContext, repo = '.'): Promise<{ file: string; text: string }> {
  const env = captureEnvironment(context.env);
  const { root } = await findRepository(repo, env);
  const file = join(root, 'gaffer.toml');
  const text = await initialConfig(root, env);
  await writeFile(file, text, { flag: 'wx' }).catch((error) => {
    if (codeOf(error) !== 'EEXIST') throw error;
    throw invalidInput(`${file} exists already. Edit it, or remove it to start over.`);
  });
  const { sandbox } = (await loadConfig({ root, env, coder: false })).config;
  const failure = sandbox && (await probeSandbox(env, root));
  if (failure) context.notice(`The sandbox does not work here: ${failure.problem}\n${failure.fix}`);
  for (const { message, fix } of failure ? [] : await trySuite(context, { repo })) {
    context.notice(fix ? `${message}\n${fix}` : message);
  }
  return { file, text };
}
