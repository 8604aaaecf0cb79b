import { outputOf } from './programs.js';
import { type GitHubRepository, locateRepository, parseRemote } from './repository.js';
import { loginAt } from './token.js';

/** The repository behind a remote, whose URL is given as written and then as git rewrites it by `insteadOf`. */
export async function repositoryBehind(urls: string[], env: NodeJS.ProcessEnv, signal?: AbortSignal) {
  const located = (url: string, more = {}): GitHubRepository | undefined => {
    try {
      return locateRepository(url, { ...env, ...more });
    } catch {
      return undefined;
    }
  };
  // As written first: `insteadOf` often leads from GitHub to a mirror, which has no API.
  const plain = urls.map((url) => located(url)).find(Boolean);
  if (plain) return plain;

  // What `gh` would also try: the host behind an SSH alias, and a host that it is logged in to.
  const url = await withoutAlias(urls.at(-1) ?? '', env, signal);
  const { host } = parseRemote(url);
  const loggedIn = !located(url) && /^\w/.test(host) && (await loginAt(host, env, signal));
  return locateRepository(url, loggedIn ? { ...env, GH_HOST: host } : env);
}

async function withoutAlias(url: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string> {
  const { host, path, ssh } = parseRemote(url);
  const settings = ssh ? await outputOf('ssh', ['-G', '--', host], env, signal) : '';
  const real = /^hostname (\S+)$/m.exec(settings)?.[1];
  return real ? `ssh://${real}/${path.join('/')}` : url;
}
