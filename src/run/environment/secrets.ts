import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { type Secret, secretsIn, secretsInFile } from '../../domain/secrets.js';
import type { Source } from '../../domain/spec.js';
import { isPath } from './checkout-paths.js';

/** What a run's processes are given: an environment, and the files that `copy` names in a checkout. */
export interface Given {
  env: Record<string, string>;
  spec?: Pick<Source, 'checkout'> & { config: Pick<Source['config'], 'copy'> };
}

/** A copied file that is larger, or a folder with more files, holds dependencies or data and not settings. */
const MOST = { bytes: 2 ** 18, files: 100 };
const NO_SETTINGS = ['**/{.git,node_modules,.venv,venv,vendor,target}/**'];

/** The credentials among what is given. */
export function secretsOf({ env, spec }: Given): Secret[] {
  const secrets = [
    ...Object.entries(env).flatMap(([name, value]) => secretsIn(name, value)),
    ...(spec?.config.copy.flatMap((pattern) => secretsAt(spec.checkout, pattern)) ?? []),
  ];
  return secrets.filter(({ value }) => !isPath(value) && !/^\.\.?\//.test(value));
}

function secretsAt(checkout: string, pattern: string): Secret[] {
  const files = ifReadable(() => filesAt(checkout, pattern));
  return (files.length > MOST.files ? [] : files).flatMap((file) => {
    const path = join(checkout, file);
    return ifReadable(() => (statSync(path).size > MOST.bytes ? [] : secretsInFile(file, readFileSync(path, 'utf8'))));
  });
}

/** What cannot be read has not been copied either. */
function ifReadable<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function filesAt(checkout: string, pattern: string): string[] {
  if (/(^|\/)(node_modules|\.?venv|vendor|target)\/?$/.test(pattern)) return [];
  const stats = statSync(join(checkout, pattern), { throwIfNoEntry: false });
  if (stats?.isFile()) return [pattern];
  if (!stats) return globSync(pattern, { cwd: checkout, dot: true, ignore: NO_SETTINGS });
  return globSync('**', { cwd: join(checkout, pattern), dot: true }).map((file) => join(pattern, file));
}
