import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { settingsPath } from '../config/layers.js';
import { readText } from '../config/text-file.js';
import { NoSandbox } from '../domain/errors.js';
import { LIMITS } from '../domain/limits.js';
import { note } from './output.js';

/** Asks a person whether to do without a sandbox that does not work here. A yes is kept in their settings. */
export async function agreesToNoSandbox(error: unknown): Promise<boolean> {
  const file = settingsPath(process.env);
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  if (!(error instanceof NoSandbox && error.isUsersChoice && canAsk && file)) return false;
  const settings = existsSync(file) ? await readText(file, LIMITS.configBytes) : '';
  // They have made their choice already.
  if (/^\s*\[?sandbox\b/m.test(settings)) return false;

  note(`The sandbox does not work here: ${error.why}`);
  note('Without it, agents and checks can read your keys, and do all else that you can.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question('Do without it on this machine, from now on? [y/N] ').then(resolve, () => {});
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) return false;

  await mkdir(dirname(file), { recursive: true });
  // First, since a key that follows a table belongs to it.
  await writeFile(file, `sandbox = false\n${settings}`);
  note(`Wrote sandbox = false to ${file}.`);
  return true;
}
