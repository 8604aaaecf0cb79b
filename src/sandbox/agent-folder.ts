import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../domain/config.js';
import { readRecord, replaceFile } from '../files/records.js';
import { digest } from '../store/home.js';
import { ownProviders, profileOf } from './agents.js';
import type { Link } from './paths.js';
import type { Policy } from './policy.js';

type Env = Record<string, string>;

/** What a sandbox gains by having an agent in it. */
export interface Housing {
  /** The private folder that stands in for the agent's own, and its sessions. Only this agent's launches see them. */
  write: string[];
  read: string[];
  /** By their paths under HOME. */
  lent: Record<string, string>;
  links: Link[];
  logins: Policy['logins'];
  variables: string[];
  env: Env;
  hosts: string[];
  /** Of providers on this machine. They are not opened unless `ports` lists them. */
  ports: number[];
}

/** Makes an agent's private folder ready. Undefined for an agent that is not known here. */
export async function houseAgent(
  agent: Agent,
  { state, sessions, logins, home, env }: { state: string; sessions?: string; logins?: string; home: string; env: Env },
): Promise<Housing | undefined> {
  const profile = profileOf(agent, home, env);
  if (!profile) return undefined;
  const { real, usual, variable } = profile.folder;
  const folder = join(state, profile.name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (profile.name === 'claude') await copyClaudeAccount(env.CLAUDE_CONFIG_DIR || home, folder);

  const links = profile.settings
    .map((name) => ({ path: join(folder, name), target: join(real, name) }))
    .filter(({ target }) => existsSync(target));
  const kept = sessions && profile.sessions ? [{ path: join(folder, profile.sessions), target: sessions }] : [];
  for (const { target } of kept) mkdirSync(target, { recursive: true, mode: 0o700 });
  const elsewhere = Object.entries(profile.elsewhere ?? {}).filter(([, path]) => existsSync(path));
  const { urls, variables } = ownProviders(profile, env);
  const { loginVariable } = profile;
  const original = join((loginVariable && env[loginVariable]) || real, profile.login);
  // Agents that renew one login must see each other's lock, or the second uses a token that the first has spent.
  const shared = logins && loginVariable && existsSync(original) ? [join(logins, digest(original))] : [];
  for (const path of shared) mkdirSync(path, { recursive: true, mode: 0o700 });
  const isLocal = ({ hostname }: URL) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  return {
    write: [folder, ...shared, ...kept.map(({ target }) => target)],
    read: [...links.map(({ target }) => target), ...elsewhere.map(([, path]) => path)],
    lent: { [usual]: folder, ...Object.fromEntries(elsewhere) },
    links: [...links, ...kept],
    logins: [folder, ...shared].map((path) => ({ original, copy: join(path, profile.login), lent: `${path}.lent` })),
    variables: [...profile.variables, ...variables],
    env: { ...(variable && { [variable]: folder }), ...(loginVariable && { [loginVariable]: shared[0] ?? folder }) },
    hosts: [...profile.hosts, ...urls.map(({ hostname }) => hostname)],
    ports: urls.filter(isLocal).map(({ port }) => Number(port)),
  };
}

/** Claude Code must be able to write this file, which also tells of the user's other projects. */
async function copyClaudeAccount(from: string, to: string): Promise<void> {
  const account = readRecord<object>(join(from, '.claude.json'));
  if (account) await replaceFile(join(to, '.claude.json'), JSON.stringify({ ...account, projects: undefined }));
}
