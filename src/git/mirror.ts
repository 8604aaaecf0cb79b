import { mkdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { invalidInput } from '../domain/errors.js';
import { assertNoCredentials } from '../domain/repo-name.js';
import { removeTree } from '../files/trees.js';
import { withLock } from '../process/lock.js';
import { type Env, Git, type GitOptions } from './git.js';
import type { Repository, Revision } from './repository.js';

export interface MirrorRequest {
  dir: string;
  url: string;
  /** Default: the remote's default branch. */
  base?: string;
  env: Env;
  signal?: AbortSignal;
}

const FETCH_MS = 30 * 60_000;

/** Only a refresh writes these files, so a lock on one was left by a git that was killed. */
const OWN_LOCKS = ['{index,HEAD,config}.lock', 'refs/{remotes,tags}/**/*.lock'];

/**
 * Brings this host's clone of a URL up to date, and lends it to `read` with the base checked out. The URL's branches
 * are under `refs/remotes/origin`, so a fetch never touches a run's own branch.
 */
export async function withMirror<T>(
  { dir, url, base = 'HEAD', env, signal }: MirrorRequest,
  read: (mirror: Repository, base: Revision) => Promise<T>,
): Promise<T> {
  assertNoCredentials(url);
  await mkdir(dir, { recursive: true });
  const root = await realpath(dir);
  const git = new Git(root, env);
  const commonDir = join(root, '.git');
  const refresh = async () => {
    // Each step can be done again, so a first fetch that was cut short needs no clearing up.
    const remotely = { signal, timeoutMs: FETCH_MS };
    for (const lock of globSync(OWN_LOCKS, { cwd: commonDir, absolute: true })) await rm(lock, { force: true });
    await git.run(['init', '-q']);
    if (!(await git.text(['for-each-ref', '--count=1']))) await takeFormatOf(url, git, remotely);
    await git.run(['config', 'remote.origin.url', url]);
    await git.run(['config', 'remote.origin.fetch', '+refs/heads/*:refs/remotes/origin/*']);
    await git.run(['fetch', '-q', '--prune', '--tags', '--force', '--no-recurse-submodules', 'origin'], remotely);
    const head = base === 'HEAD' ? await git.text(['ls-remote', '--symref', 'origin', 'HEAD'], remotely) : '';
    const revision = await findBase(git, url, /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(head)?.[1] ?? base);
    await git.run(['checkout', '-q', '--force', '--detach', '--no-recurse-submodules', revision.commit]);
    return read({ root, commonDir, git }, revision);
  };
  return withLock(`${root}.lock`, refresh, { signal });
}

/** A clone that is still empty is made anew if the remote names its objects by another hash. */
async function takeFormatOf(url: string, git: Git, remotely: GitOptions): Promise<void> {
  const refs = await git.text(['ls-remote', '--heads', '--tags', url], remotely);
  const format = /^\w{64}\t/.test(refs) ? 'sha256' : 'sha1';
  if (format === (await git.text(['rev-parse', '--show-object-format']))) return;
  await removeTree(join(git.cwd, '.git'));
  await git.run(['init', '-q', `--object-format=${format}`]);
}

async function findBase(git: Git, url: string, ref: string): Promise<Revision> {
  if (ref === 'HEAD') {
    throw invalidInput(`${url} has no default branch with a commit. Name a base, or push to it.`);
  }
  const branch = ref.replace(/^refs\/heads\//, '');
  const tracking = `refs/remotes/origin/${branch}`;
  const [isBranch, [onBranch, other]] = await Promise.all([
    git.holds(['show-ref', '--verify', '-q', tracking]),
    git.resolve(`${tracking}^{commit}`, `${ref}^{commit}`),
  ]);
  const commit = onBranch ?? other;
  if (!commit) throw invalidInput(`${url} has no branch, tag or commit named "${ref}".`);
  return isBranch ? { ref: branch, commit, branch } : { ref, commit, branch: null };
}
