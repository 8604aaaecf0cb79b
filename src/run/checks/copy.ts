import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { dirname, join, normalize, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { nearestExisting } from '../../files/records.js';
import { Git } from '../../git/git.js';
import { isUnder } from '../../git/supplied.js';
import type { Worktree } from '../../git/worktree.js';
import { inside } from '../environment/checkout-paths.js';
import type { OpenRun } from '../open-run.js';

type Copier = Pick<OpenRun, 'config' | 'env' | 'warn'> & { spec: { checkout: string } };

/** The paths in the user's checkout that `copy` names. A glob leaves out tracked files, which the commit decides. */
export async function pathsToCopy(run: Copier): Promise<string[]> {
  const { checkout } = run.spec;
  const paths: string[] = [];
  for (const pattern of run.config.copy) {
    const found = existsSync(join(checkout, pattern)) ? [pattern] : await untrackedMatches(run, pattern);
    if (found.length === 0) {
      run.warn({ kind: 'copy_missing', message: `"${pattern}" is listed in copy, but is not in the checkout.` });
    }
    paths.push(...found.map((path) => normalize(path).replace(/\/$/, '')));
  }
  const isInCopied = isUnder(paths);
  return [...new Set(paths)].filter((path) => !isInCopied(dirname(path)));
}

async function untrackedMatches({ spec: { checkout }, env }: Copier, pattern: string): Promise<string[]> {
  if (!existsSync(checkout)) return [];
  const ignore = ['**/.git/**', pattern.includes('node_modules') ? '**/node_modules/*/**' : '**/node_modules/**'];
  const options = { dot: true, onlyFiles: false, expandDirectories: false, followSymbolicLinks: false };
  const matches = await glob(pattern, { cwd: checkout, ignore, ...options });
  const tracked = matches.length > 0 ? await new Git(checkout, env).list(['ls-files', '-z']) : [];
  const files = new Set(tracked);
  return matches.filter((path) => (path.endsWith('/') ? !tracked.some((it) => it.startsWith(path)) : !files.has(path)));
}

/** Copies the configured files, such as .env, from the user's checkout. Links among them stay links. */
export async function copyInto(run: Copier, { dir, git }: Worktree): Promise<void> {
  const { checkout } = run.spec;
  for (const path of await pathsToCopy(run)) {
    const [from, to] = [realpathSync(join(checkout, path)), join(dir, path)];
    // The commit may hold a link by this name, or above it, which a copy must not write through.
    if (!inside(realpathSync(dir), realpathSync(nearestExisting(dirname(to))))) continue;
    // Within a folder the commit decides on tracked files, or the checks would see the user's old ones.
    const trackedIn = async (view: Git) =>
      statSync(from).isDirectory()
        ? (await view.list(['ls-files', '-z', '--', `${path}/`])).filter((it) => it !== path)
        : [];
    const [commits, users] = await Promise.all([trackedIn(git), trackedIn(new Git(checkout, run.env))]);
    if (commits.length === 0) await rm(to, { recursive: true, force: true });
    const tracked = new Set([...commits, ...users]);
    const isFree = (source: string, place: string) =>
      !tracked.has(relative(dir, place)) &&
      (commits.length === 0 || !existsSync(place) || lstatSync(source).isDirectory());
    await cp(from, to, { recursive: true, filter: isFree });
  }
}

/** For a base that is red here and green for the user: a sentence that names ignored env files, if there are any. */
export async function adviceOnCopy(run: OpenRun): Promise<string> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = await new Git(run.spec.checkout, run.env).list(args).catch(() => []);
  const isCopied = isUnder(await pathsToCopy(run));
  const files = ignored.filter(
    (path) => /(^|\/)(\.env(\.[^/]+)?|[^/]+\.env|\.dev\.vars)$/.test(path) && !isCopied(path),
  );
  return files.length > 0
    ? ` If it needs ignored files, add to gaffer.toml: copy = ${JSON.stringify(files.slice(0, 10))}`
    : '';
}
