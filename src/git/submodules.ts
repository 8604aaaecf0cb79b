import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Confinement, lentAccess, withoutRelativeSearch } from './confinement.js';
import { Git } from './git.js';
import { PATIENCE, untrustedGit } from './private-repository.js';
import { checkoutSettings } from './settings.js';

interface Checkout {
  dir: string;
  /** Gaffer's own view of the files. */
  git: Git;
}

type Superproject = Checkout & { repo: Git; commonDir: string; gitDir: string; confinement?: Confinement };

/** The names and paths that .gitmodules declares. */
export async function declaredSubmodules({ dir, git }: Checkout): Promise<{ name: string; path: string }[]> {
  if (!existsSync(join(dir, '.gitmodules'))) return [];
  const args = ['config', '-z', '-f', join(dir, '.gitmodules'), '--get-regexp', '^submodule\\..*\\.path$'];
  return (await git.list(args, { answers: [1, 128], ...PATIENCE })).map((entry) => {
    const [key = '', path = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path };
  });
}

/** The paths at which an index points to another repository's commit. */
export async function submodulesOf(git: Git): Promise<string[]> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return [];
  const entries = await git.list(['ls-files', '-z', '--stage']);
  return entries.filter((entry) => entry.startsWith('160000')).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

/**
 * Checks out a worktree's submodules, from the user's own copies where they have the commits. Only for a private
 * repository that was just made, since this runs git in it.
 */
export async function updateSubmodules(worktree: Superproject) {
  const { dir, repo, commonDir, gitDir, confinement } = worktree;
  const declared = await declaredSubmodules(worktree);
  if (declared.length === 0) return;
  const git = new Git(dir, { ...withoutRelativeSearch(repo.env), GIT_DIR: gitDir, GIT_WORK_TREE: dir });
  // A clone of a path shares its files with the original, and so would let a sandbox write to the user's.
  const address = (path: string) => (confinement ? pathToFileURL(path).href : path);
  const localUrls = declared
    .filter(({ name }) => !name.split('/').includes('..') && existsSync(join(commonDir, 'modules', name)))
    .map(({ name }) => `submodule.${name}.url=${address(join(commonDir, 'modules', name))}`);
  const update = ['submodule', 'update', '-q', '--force', '--checkout'];
  const env = { GIT_LITERAL_PATHSPECS: '0', ...(confinement && lentAccess(await checkoutSettings(repo), repo.env)) };
  if (localUrls.length > 0) {
    await git.run(update, { env, config: [...localUrls, 'protocol.file.allow=always'], answers: [1, 128] });
  }
  // With the user's logins, Gaffer would fetch for the sandbox whatever the coder names.
  if (confinement && (await hasNewAddress(worktree, confinement.base))) return;
  await git.run([...update, '--init', '--recursive'], { env });
}

async function hasNewAddress({ dir, git }: Checkout, base: string): Promise<boolean> {
  const addresses = async (...source: string[]) => {
    const args = ['config', '-z', ...source, '--get-regexp', '^submodule\\..*\\.url$'];
    return (await git.list(args, { answers: [1, 128] })).map((entry) => entry.slice(entry.indexOf('\n')));
  };
  const known = await addresses('--blob', `${base}:.gitmodules`);
  return (await addresses('-f', join(dir, '.gitmodules'))).some((address) => !known.includes(address));
}

/** The submodules, of those that `git` has in its index, whose edits or new commits exist only in this worktree. */
export async function unsavedSubmodules(git: Git): Promise<string[]> {
  const unsaved: string[] = [];
  for (const path of await submodulesOf(git)) {
    const dir = join(git.cwd, path);
    if (!existsSync(join(dir, '.git'))) continue;
    // `git status` would run the filters that the submodule's own configuration names.
    const theirs = untrustedGit(join(dir, '.git'), { PATH: git.env.PATH ?? '', HOME: git.env.HOME ?? '' });
    const ask = (...args: string[]) => theirs.text(args, PATIENCE);
    const index = await ask('rev-parse', '--path-format=absolute', '--git-path', 'index');
    const files = new Git(dir, { ...git.env, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index });
    const cloned = (await ask('rev-list', '-g', 'HEAD')).split('\n').slice(-1).filter(Boolean);
    const signs = await Promise.all([
      files.text(['ls-files', '--modified', '--others', '--exclude-standard']),
      ask('diff-index', '--cached', '--name-only', 'HEAD'),
      ask('rev-list', '-n', '1', 'HEAD', '--not', '--remotes', '--tags', ...cloned),
    ]);
    if (signs.some(Boolean) || (await unsavedSubmodules(files)).length > 0) unsaved.push(path);
  }
  return unsaved;
}
