import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { type Secret, secretsIn, secretsInFile } from '../../domain/secrets.js';
import { pathsToCopy } from '../checks/copy.js';
import type { OpenRun } from '../open-run.js';
import { isPath } from './redact.js';

/** A copied file that is larger, or a folder with more files, holds dependencies or data and not settings. */
const MOST = { bytes: 2 ** 18, files: 100 };

/** The credentials that a run's processes are given, in their environment and in copied files. */
export async function secretsOf(run: OpenRun): Promise<Secret[]> {
  const secrets = Object.entries(run.env).flatMap(([name, value]) => secretsIn(name, value));
  for (const path of await pathsToCopy(run)) {
    for (const file of await settingsFiles(run.spec.checkout, path)) {
      secrets.push(...secretsInFile(file, readFileSync(join(run.spec.checkout, file), 'utf8')));
    }
  }
  return secrets.filter(({ value }) => !isPath(value) && !/^\.\.?\//.test(value));
}

async function settingsFiles(checkout: string, path: string): Promise<string[]> {
  if (/(^|\/)(node_modules|\.?venv|vendor|target)$/.test(path)) return [];
  const cwd = join(checkout, path);
  const files = statSync(cwd).isDirectory()
    ? (await glob('**', { cwd, dot: true })).map((it) => join(path, it))
    : [path];
  return files.length > MOST.files ? [] : files.filter((file) => statSync(join(checkout, file)).size <= MOST.bytes);
}
