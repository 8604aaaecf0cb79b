import type { Git } from './git.js';

/** What decides how files are checked out and compared, who commits, and where missing objects come from. */
const NEEDED = [
  /^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|attributesfile|excludesfile|whitespace)$/,
  /^(filter|diff|submodule|user|author|committer|gpg)\.|^merge\..+\.|^commit\.gpgsign$|^lfs\.(?!storage$)/,
  /^remote\..+\.(url|pushurl|fetch|promisor|partialclonefilter|lfsurl)$|^branch\..+\.(remote|merge)$/,
];

/** How remotes are reached. These can hold a credential. */
const ACCESS = /^(url|http|credential|protocol)\.|^core\.sshcommand$/;

/** Lists that git adds up over all its files. The user's global entries apply in any repository already. */
const ADDED_UP = /\.(extraheader|helper)$/;

export type Setting = [key: string, value: string];

export const isAccess = ([key]: Setting): boolean => ACCESS.test(key);

/**
 * The settings of the user's repository that another checkout of it needs. Global ones are among them, since an
 * `includeIf` may apply them to the user's folder alone.
 */
export async function checkoutSettings(repo: Git): Promise<Setting[]> {
  const fields = (await repo.run(['config', '--list', '-z', '--show-scope'])).stdout.split('\0');
  const settings: Setting[] = [];
  for (let i = 0; i + 1 < fields.length; i += 2) {
    const [key = '', ...lines] = (fields[i + 1] as string).split('\n');
    const value = lines.length > 0 ? lines.join('\n') : 'true';
    if (key === 'extensions.partialclone') settings.push([`remote.${value}.promisor`, 'true']);
    const givesAccess = ACCESS.test(key) && (fields[i] === 'local' || !ADDED_UP.test(key));
    if (givesAccess || NEEDED.some((pattern) => pattern.test(key))) settings.push([key, value]);
  }
  return settings;
}

const asked = new WeakMap<Git, Promise<Setting[]>>();

/** The same, as of the first time that this git was asked. The proof makes many checkouts in one phase. */
export function settingsOf(repo: Git): Promise<Setting[]> {
  const settings = asked.get(repo) ?? checkoutSettings(repo);
  asked.set(repo, settings);
  settings.catch(() => asked.delete(repo));
  return settings;
}

export const configFile = (settings: Setting[]): string => settings.map(([key, value]) => setting(key, value)).join('');

export function setting(key: string, value: string): string {
  const [section, ...middle] = key.split('.');
  const name = middle.pop();
  return `[${section}${middle.length > 0 ? ` ${quoted(middle.join('.'))}` : ''}]\n\t${name} = ${quoted(value)}\n`;
}

/** Text in the quotes that git's configuration and lists of object folders take. */
export const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
