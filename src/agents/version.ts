import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Agent } from '../domain/config.js';
import { AGENTS } from './catalogue.js';

export const versionIn = (text: string): string | undefined => /\d+\.\d+[\w.-]*/.exec(text)?.[0];

/** Undefined for a program that does not say. */
export async function askVersion(program: string, env?: NodeJS.ProcessEnv): Promise<string | undefined> {
  const asked = promisify(execFile)(program, ['--version'], { env, timeout: 10_000, killSignal: 'SIGKILL' });
  asked.child.stdin?.end();
  const { stdout } = await asked.catch(() => ({ stdout: '' }));
  return versionIn(stdout);
}

/** Why this version cannot do an agent's job, if it cannot. `readOnly` is for every role but the coder's. */
export function tooOld({ kind }: Agent, version: string | undefined, readOnly: boolean): string | undefined {
  const { oldest, oldestReadOnly = oldest } = AGENTS[kind];
  const least = readOnly ? oldestReadOnly : oldest;
  // A build from source calls itself 0.0.0.
  if (!least || !version || version.startsWith('0.0.0')) return undefined;
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return undefined;
  return `${kind} ${version} is too old${least === oldest ? '' : ' to review'}: Gaffer needs ${least} or later.`;
}
