// What git does differently for a worktree that a sandbox is around: it lets no credential in, and lets nothing that
// was written inside choose a program or an address outside.
import { delimiter, isAbsolute } from 'node:path';
import type { Spec } from '../domain/spec.js';
import type { Env, Git } from './git.js';
import { isAccess, type Setting } from './settings.js';

export interface Confinement {
  /** The user's own files. */
  checkout: string;
  /** A commit that no agent of this run has made. */
  base: string;
}

export const confinementOf = ({ config, checkout, base }: Spec): Confinement | undefined =>
  config.sandbox && { checkout, base: base.commit };

/**
 * For a git that starts in a worktree. An entry such as ./node_modules/.bin would let the files there supply the git
 * that reads them, and the empty one in "LD_LIBRARY_PATH=/opt/lib:" its libraries.
 */
export function withoutRelativeSearch({ PATH = '/usr/bin:/bin', LD_LIBRARY_PATH, ...rest }: Env): Env {
  const absolute = (folders: string) => folders.split(delimiter).filter(isAbsolute).join(delimiter);
  return { ...rest, PATH: absolute(PATH), ...(LD_LIBRARY_PATH && { LD_LIBRARY_PATH: absolute(LD_LIBRARY_PATH) }) };
}

/** A user's name in an SSH address is no secret. Over HTTP it is often the token. */
const LOGIN = /(?<=https?:\/\/)[^/\s]*@|(?<=:\/\/[^/\s:@]*):[^/\s]*(?=@)/gi;
const ADDRESS_WITH_LOGIN = /^https?:\/\/[^/\s]*@[^/\s]*\//i;
/** The key to sign with is outside, and a commit would fail for want of it. */
const SIGNING = /^(gpg\.|commit\.gpgsign$|user\.signingkey$)/;

const withoutLogin = (text: string) => text.replace(LOGIN, '');

/** The settings that may be read inside. */
export const withoutCredentials = (settings: Setting[]): Setting[] =>
  settings
    .filter((it) => !isAccess(it) && !SIGNING.test(it[0]))
    .map(([key, value]) => [withoutLogin(key), withoutLogin(value).replace(/^(https?:\S*?)\?.*/i, '$1')]);

/** Gives one command of Gaffer's the access that was kept out of the private repository. */
export function lentAccess(settings: Setting[], env: Env): Env {
  const logins = settings.flatMap(([, value]) => ADDRESS_WITH_LOGIN.exec(value)?.[0] ?? []);
  const lent = [...settings.filter(isAccess), ...logins.map((it) => [`url.${it}.insteadOf`, withoutLogin(it)])];
  const first = Number(env.GIT_CONFIG_COUNT ?? 0);
  const variables = lent.flatMap(([key, value], i) => [
    [`GIT_CONFIG_KEY_${first + i}`, key],
    [`GIT_CONFIG_VALUE_${first + i}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + lent.length) };
}

/**
 * The user's filters, made to run outside the worktree, where `./filter.sh` and `python -m filter` would be the coder's
 * programs, and .lfsconfig the coder's address. Git LFS runs in GAFFER_LFS, which holds only the base's .lfsconfig: in
 * the checkout it would take the size of the user's file for that of the coder's.
 */
export const filtersOutside = (settings: Setting[]): Setting[] =>
  settings
    .filter(([key, command]) => command && /^filter\..+\.(clean|smudge|process)$/.test(key))
    .map(([key, command]) => {
      const folder = key.startsWith('filter.lfs.') ? 'GAFFER_LFS' : 'GAFFER_CHECKOUT';
      return [key, `export GIT_WORK_TREE="$${folder}"; cd "$GIT_WORK_TREE" || exit; ${command}`];
    });

/** Empty if the commit has none. */
export const lfsSettingsOf = (repo: Git, commit: string): Promise<string> =>
  repo.text(['cat-file', 'blob', `${commit}:.lfsconfig`], { answers: [128] });

/** The paths, in a git folder, of the git-crypt keys that a commit's files are encrypted with. */
export async function cryptKeysOf(repo: Git, commit: string): Promise<string[]> {
  const args = ['grep', '-hoE', 'filter=git-crypt[A-Za-z0-9_-]*', commit, '--', '*.gitattributes'];
  const filters = await repo.text(args, { answers: [1], env: { GIT_LITERAL_PATHSPECS: '0' } });
  const names = filters.split('\n').flatMap((it) => (it ? it.slice('filter=git-crypt-'.length) || 'default' : []));
  return [...new Set(names)].map((name) => `git-crypt/keys/${name}`);
}
