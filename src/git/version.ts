import { invalidInput } from '../domain/errors.js';
import { runProgram } from '../spawn/index.js';
import type { Env } from './git.js';

/** The first that can merge without a worktree. */
export const OLDEST_GIT = '2.38';

/** Not `localeCompare`, whose tables take longer to load than git takes to answer. */
const rank = (version: string): number => {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major * 1000 + minor;
};

export const isTooOld = (version: string): boolean => rank(version) < rank(OLDEST_GIT);

export async function assertRecentGit(env: Env): Promise<void> {
  // Without Gaffer's settings, some of which an old git would refuse.
  const { stdout } = await runProgram(['git', '--version'], { cwd: '/', env }).catch(() => ({ stdout: '' }));
  const version = stdout.match(/\d+\.\d+(\.\d+)?/)?.[0];
  if (!version || !isTooOld(version)) return;
  throw invalidInput(`git ${version} is too old. Install git ${OLDEST_GIT} or later, and put it on PATH.`);
}
