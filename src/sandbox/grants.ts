import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Sandbox } from '../domain/sandbox.js';

type Env = Record<string, string>;

export const usersHome = ({ HOME }: Env): string => resolve(HOME || homedir());

const MOVED_BY = {
  '.config': 'XDG_CONFIG_HOME',
  '.cache': 'XDG_CACHE_HOME',
  '.local/share': 'XDG_DATA_HOME',
  '.cargo': 'CARGO_HOME',
};

/** Where this user has what usually lies at `name` under HOME. */
export function inUsersHome(name: string, env: Env): string {
  for (const [usual, variable] of Object.entries(MOVED_BY)) {
    if (env[variable] && name.startsWith(`${usual}/`)) return join(env[variable], name.slice(usual.length));
  }
  return join(usersHome(env), name);
}

/** Where an entry of `read` or `write` lies. */
export const placeOf = (grant: string, checkout: string, env: Env): string =>
  resolve(
    checkout,
    grant.replace(/^~(?=\/|$)/, () => usersHome(env)),
  );

/** Only what exists can be mounted. Elsewhere a write inside may well succeed, and is gone with its launch. */
export const absentGrants = (sandbox: Sandbox | undefined, checkout: string, env: Env): string[] =>
  (['read', 'write'] as const).flatMap((key) =>
    (sandbox?.[key] ?? [])
      .filter((grant) => !existsSync(placeOf(grant, checkout, env)))
      .map((grant) => `"${grant}" is in the sandbox's ${key}, but does not exist. It is not granted until it does.`),
  );
