// Which kind of forge has a repository, and where. No message quotes the remote, whose URL may hold a password.
import type { ForgeKind } from '../domain/config.js';
import { invalidInput } from '../domain/errors.js';
import type { Submitter } from './http/connection.js';
import { checkedToken } from './http/token.js';
import { parseRemote, type RemoteAddress, withoutAlias } from './origin.js';

/** A repository on a server that the submitter's environment names. A remote never chooses where a token goes. */
export interface Location {
  kind: 'gitea' | 'gitlab';
  /** The server's address, with its sub-path and no slash at the end. */
  root: string;
  /** As in "group/subgroup/name". */
  path: string;
  token: string;
}

const KINDS = {
  gitea: { name: 'Gitea', address: 'GITEA_URL', token: 'GITEA_TOKEN', hosts: ['codeberg.org', 'gitea.com'] },
  gitlab: { name: 'GitLab', address: 'GITLAB_URL', token: 'GITLAB_TOKEN', hosts: ['gitlab.com'] },
};

const SEGMENT = /^(?!\.\.?$)[\w.+-]+$/;

/** Undefined for GitHub, which has `gh`'s ways to be found. `urls` is the remote as written, and as git rewrites it. */
export async function locate(urls: string[], chosen: ForgeKind | undefined, { env, signal }: Submitter) {
  if (chosen === 'github') return undefined;
  const kinds = chosen ? [chosen] : (['gitea', 'gitlab'] as const);
  const remotes = urls.map(parseRemote);
  // Only a choice overrules this: `insteadOf` may lead from GitHub to a mirror on another forge.
  if (!chosen && remotes[0]?.host === 'github.com') return undefined;
  const among = (candidates: RemoteAddress[]) =>
    candidates.flatMap((remote) => kinds.map((kind) => ({ kind, remote }))).find((it) => isOn(it.kind, it.remote, env));

  const found = among(remotes) ?? among([parseRemote(await withoutAlias(urls.at(-1) ?? '', env, signal))]);
  // GH_REPO may name GitHub's side of a repository whose origin is a mirror.
  if (found && !chosen && env.GH_REPO && !env[KINDS[found.kind].token]) return undefined;
  if (found) return locationOf(found.kind, found.remote, env);
  return chosen && locationOf(chosen, remotes.at(-1) ?? parseRemote(''), env);
}

function isOn(kind: Location['kind'], remote: RemoteAddress, env: NodeJS.ProcessEnv): boolean {
  const server = urlIn(env[KINDS[kind].address]);
  if (remote.host !== server?.hostname) return KINDS[kind].hosts.includes(remote.host);
  return remote.ssh || (remote.port === server.port && pathBelow(server, remote) !== undefined);
}

function locationOf(kind: Location['kind'], remote: RemoteAddress, env: NodeJS.ProcessEnv): Location {
  const { name, address, token, hosts } = KINDS[kind];
  // The token for a company's GitLab must not go to gitlab.com for want of an address.
  const server = urlIn(env[address] || (remote.host === 'gitlab.com' ? remote.host : ''));
  const example = `https://${remote.host || 'git.example.com'}`;
  if (!server || (hosts.includes(remote.host) && server.hostname !== remote.host)) {
    throw invalidInput(
      `${token} goes only to the server in ${address}. For this repository, set ${address}=${example}`,
    );
  }
  const whole = (!remote.ssh && pathBelow(server, remote)) || remote.path;
  // Only GitLab has groups within groups, and a local path does not tell where those begin.
  const path = kind === 'gitlab' && remote.host ? whole : whole.slice(-2);
  if (path.length < 2 || !path.every((segment) => SEGMENT.test(segment))) {
    throw invalidInput(`This repository has no ${name} remote. Add one: git remote add origin ${example}/OWNER/NAME`);
  }
  return {
    kind,
    root: server.origin + server.pathname.replace(/\/+$/, ''),
    path: path.join('/'),
    token: checkedToken(env[token], `${name} token for ${server.host}`, `Set ${token}.`),
  };
}

/** People write a bare host too, or the address of the API. */
function urlIn(setting = ''): URL | undefined {
  const text = setting.trim().replace(/\/api\/v\d\/*$/, '');
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

function pathBelow(server: URL, { path }: RemoteAddress): string[] | undefined {
  const prefix = server.pathname.split('/').filter(Boolean);
  return prefix.every((segment, index) => path[index] === segment) ? path.slice(prefix.length) : undefined;
}
