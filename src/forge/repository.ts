import { invalidInput } from '../domain/errors.js';
import { isLoopback } from './network.js';

const GITHUB_COM = 'github.com';

export interface GitHubRepository {
  owner: string;
  name: string;
  /** The root of the REST API, with no slash at the end. */
  api: string;
  /** The host that `api` belongs to, as `gh` names it. */
  host: string;
}

export interface RemoteAddress {
  /** Empty for a local path. */
  host: string;
  path: string[];
  ssh: boolean;
}

const SEGMENT = /^(?!\.\.?$)[\w.-]+$/;

/** GitHub's own service, as opposed to an Enterprise server. */
export const isCloud = (host: string): boolean => host === GITHUB_COM || host.endsWith('.ghe.com');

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
        `GH_HOST=${remote.host} or GITHUB_API_URL=https://${remote.host}/api/v3. Or set GH_REPO=HOST/owner/name.`,
    );
  }

  const [owner, name] = (named ?? remote).path.slice(-2);
  const onGitHub = named || remote.host || env.GITHUB_API_URL;
  if (!onGitHub || !owner || !name || !SEGMENT.test(owner) || !SEGMENT.test(name)) {
    throw invalidInput(
      'This repository has no GitHub remote. Add one (git remote add origin https://github.com/OWNER/NAME), ' +
        'or set GH_REPO=owner/name.',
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

/** Git's three forms: a URL, `user@host:path`, and a local path. */
export function parseRemote(remote: string): RemoteAddress {
  const url = remote.includes('://') && URL.canParse(remote) ? new URL(remote) : undefined;
  const scp = remote.includes('://') ? null : /^(?:[^/]*@)?([^:/]+):(.*)$/.exec(remote);
  const host = (url?.hostname ?? scp?.[1] ?? '').toLowerCase();
  const path = (url?.pathname ?? scp?.[2] ?? remote).replace(/\/?\.git\/*$/, '');
  return {
    host: host.replace(/^(ssh|www)\.(?=github\.com$)/, ''),
    path: path.split('/').filter(Boolean),
    ssh: !!scp || !!url?.protocol.includes('ssh'),
  };
}
