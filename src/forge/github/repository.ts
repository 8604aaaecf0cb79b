import { invalidInput } from '../../domain/errors.js';
import { isLoopback, parseRemote, type RemoteAddress, withoutAlias } from '../origin.js';
import { isCloud, loginAt } from './token.js';

const GITHUB_COM = 'github.com';

export interface GitHubRepository {
  owner: string;
  name: string;
  /** The root of the REST API, with no slash at the end. */
  api: string;
  /** The host that `api` belongs to, as `gh` names it. */
  host: string;
}

const SEGMENT = /^(?!\.\.?$)[\w.-]+$/;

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

/**
 * Which repository, on which GitHub. A remote never chooses where the token goes: that is github.com, or a host that
 * the environment names. No message quotes the remote, whose URL may hold a password.
 */
export function locateRepository(remoteUrl: string | undefined, env: NodeJS.ProcessEnv): GitHubRepository {
  const remote = parseRemote(remoteUrl ?? '');
  const named = env.GH_REPO ? namedRepository(env.GH_REPO) : undefined;
  const api = apiFor(remote, named, env);
  const host = hostOf(api);

  // An API on loopback is the user's own proxy, which may stand for any host.
  const vouchedFor = named ? named.host || env.GITHUB_API_URL || env.GH_HOST : env.GITHUB_API_URL && isLoopback(api);
  if (remote.host && remote.host !== host.replace(/:\d+$/, '') && !vouchedFor) {
    throw invalidInput(
      `The remote is on ${remote.host}, but the GitHub API in use is ${host}'s. For GitHub Enterprise, set ` +
        `GH_HOST=${remote.host} or GITHUB_API_URL=https://${remote.host}/api/v3. Or set GH_REPO=HOST/owner/name. ` +
        `For GitLab, set GITLAB_URL. For Gitea or Forgejo, set GITEA_URL.`,
    );
  }

  const [owner, name] = (named ?? remote).path.slice(-2);
  const onGitHub = named || remote.host || env.GITHUB_API_URL;
  if (!onGitHub || !owner || !name || !SEGMENT.test(owner) || !SEGMENT.test(name)) {
    throw invalidInput(
      'This repository has no GitHub remote. Add one (git remote add origin https://github.com/OWNER/NAME), ' +
        'or set GH_REPO=owner/name. An origin on GitLab, Gitea or Forgejo works too.',
    );
  }
  return { owner, name, host, api: api.origin + api.pathname.replace(/\/+$/, '') };
}

function apiFor(remote: RemoteAddress, named: Pick<RemoteAddress, 'host'> | undefined, env: NodeJS.ProcessEnv): URL {
  const given = env.GITHUB_API_URL ? apiUrl(env.GITHUB_API_URL) : undefined;
  if (given && (!named?.host || named.host === hostOf(given) || isLoopback(given))) return given;
  // GH_HOST is only a default. Someone who exports it for their work still has checkouts of github.com.
  const host = named?.host || (remote.host === GITHUB_COM ? GITHUB_COM : env.GH_HOST?.toLowerCase()) || GITHUB_COM;
  if (!/^[a-z\d][\w.-]*(:\d+)?$/.test(host)) throw invalidInput('GH_HOST must be a host, such as github.example.com.');
  return new URL(isCloud(host) ? `https://api.${host}` : `https://${host}/api/v3`);
}

const hostOf = (api: URL): string => api.host.replace(/^api\./, '');

/** The forms that `gh` takes: owner/name, host/owner/name, or a URL. */
function namedRepository(text: string): Pick<RemoteAddress, 'host' | 'path'> {
  const segments = text.split('/');
  const { host, path } = /:\/\/|^git@/.test(text)
    ? parseRemote(text)
    : { host: segments.length === 3 ? segments.shift()?.toLowerCase() : '', path: segments };
  const valid = /^([a-z\d][\w.-]*(:\d+)?)?$/.test(host ?? '') && path.every((segment) => SEGMENT.test(segment));
  if (valid && path.length === 2) return { host: host ?? '', path };
  throw invalidInput('GH_REPO must have the form owner/name, or HOST/owner/name.');
}

function apiUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) return url;
  throw invalidInput('GITHUB_API_URL must be an https URL, such as https://github.example.com/api/v3.');
}
