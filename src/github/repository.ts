import { invalidInput } from '../domain/errors.js';

export const GITHUB_COM = 'github.com';

export interface Repository {
  owner: string;
  name: string;
  /** The root of the REST API, with no slash at the end. */
  api: string;
  /** The host that `api` belongs to, as `gh` names it. */
  host: string;
}

const SEGMENT = /^(?!\.\.?$)[\w.-]+$/;

/**
 * Which repository, on which GitHub. A remote never chooses where the token goes: that is github.com or
 * GITHUB_API_URL. No message quotes the remote, whose URL may hold a password.
 */
export function locateRepository(remoteUrl: string | undefined, env: NodeJS.ProcessEnv): Repository {
  const api = apiUrl(env.GITHUB_API_URL || 'https://api.github.com');
  const host = api.host.replace(/^api\./, '');
  const remote = parseRemote(remoteUrl ?? '');

  // An API on loopback is the user's own proxy, which may stand for any host.
  const vouchedFor = env.GITHUB_API_URL && (env.GH_REPO || isLoopback(api));
  if (remote.host && remote.host !== api.hostname.replace(/^api\./, '') && !vouchedFor) {
    throw invalidInput(
      `The remote is on ${remote.host}, but the GitHub API in use is ${host}'s. For GitHub Enterprise, set ` +
        `GITHUB_API_URL=https://${remote.host}/api/v3. For an SSH alias, set both GITHUB_API_URL and GH_REPO=owner/name.`,
    );
  }

  const [owner, name] = env.GH_REPO ? namedRepository(env.GH_REPO) : remote.path.slice(-2);
  const onGitHub = env.GH_REPO || remote.host || env.GITHUB_API_URL;
  if (!onGitHub || !owner || !name || !SEGMENT.test(owner) || !SEGMENT.test(name)) {
    throw invalidInput(
      'This repository has no GitHub remote. Add one (git remote add origin https://github.com/OWNER/NAME), ' +
        'or set GH_REPO=owner/name.',
    );
  }
  return { owner, name, host, api: api.origin + api.pathname.replace(/\/+$/, '') };
}

function namedRepository(text: string): string[] {
  const segments = text.split('/');
  if (segments.length === 2 && segments.every((segment) => SEGMENT.test(segment))) return segments;
  throw invalidInput('GH_REPO must have the form owner/name.');
}

function apiUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) return url;
  throw invalidInput('GITHUB_API_URL must be an https URL, such as https://github.example.com/api/v3.');
}

const isLoopback = ({ hostname }: URL): boolean => ['localhost', '127.0.0.1', '[::1]'].includes(hostname);

/** Git's three forms: a URL, `user@host:path`, and a local path, which has no host. */
function parseRemote(remote: string): { host: string; path: string[] } {
  const url = remote.includes('://') && URL.canParse(remote) ? new URL(remote) : undefined;
  const scp = remote.includes('://') ? null : /^(?:[^/]*@)?([^:/]+):(.*)$/.exec(remote);
  const host = (url?.hostname ?? scp?.[1] ?? '').toLowerCase();
  const path = (url?.pathname ?? scp?.[2] ?? remote).replace(/\/?\.git\/*$/, '');
  return { host: host.replace(/^(ssh|www)\.(?=github\.com$)/, ''), path: path.split('/').filter(Boolean) };
}
