// Furnishes the private folder that is HOME inside a sandbox.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { readBytes } from '../files/lines.js';
import { namesIn } from '../files/records.js';
import { inUsersHome } from './grants.js';
import { holds, type Link, within } from './paths.js';
import type { Policy } from './policy.js';
import { excerpt, SETTINGS } from './settings.js';
import { DOWNLOADS, IN_HOME } from './toolchains.js';

type Env = Record<string, string>;

/** Where package managers keep their downloads. */
export const CACHES = [
  ...['.npm', '.cache', '.cargo', '.m2', '.gradle', 'go/pkg'],
  ...['.yarn/berry', '.bun/install/cache', '.local/share/pnpm/store', 'Library/Caches', 'Library/pnpm/store'],
];

export const privateHome = (state: string): string => join(state, 'home');

/** Whether anything was put in a private home besides settings, and notes such as when to look for an update. */
export async function hasInstalls(home: string): Promise<boolean> {
  const ignore = ['.config/**', '.local/state/**', ...Object.keys(SETTINGS)];
  return (await glob('*/**/*', { cwd: home, dot: true, followSymbolicLinks: false, ignore })).length > 0;
}

/** The user's toolchains and what those have downloaded: their real paths, by their usual ones under HOME. */
export function toolsInHome(env: Env): Record<string, string> {
  const downloads = Object.entries(DOWNLOADS).flatMap(([folder, versions]) =>
    namesIn(inUsersHome(folder, env)).flatMap((name) => (versions.test(name) ? join(folder, name) : [])),
  );
  const places = [...IN_HOME, ...downloads].map((name) => [name, inUsersHome(name, env)] as const);
  return Object.fromEntries(places.filter(([, path]) => existsSync(path)));
}

export interface Furniture {
  /** What each path under HOME stands for. */
  lent: Record<string, string>;
  /** The paths of `read` and `write`. Those in the user's home answer to "~" inside too. */
  granted: string[];
  env: Env;
}

export function furnish(home: Policy['home'], { lent, granted, env }: Furniture): Pick<Policy, 'links' | 'files'> {
  const own = [...Object.keys(lent), ...Object.keys(SETTINGS)];
  const names = granted.flatMap((path) => {
    if (!holds(path, home.outside)) return holds(home.outside, path) ? relative(home.outside, path) : [];
    // The whole home is granted, but HOME cannot be a link to it: caches and sessions must still be written.
    return namesIn(home.outside).filter((name) => !own.some((each) => holds(name, each)));
  });
  const link = (name: string, target: string): Link => ({ path: join(home.inside, name), target });
  const links = [
    ...Object.entries(lent).flatMap(([name, target]) => (within(names, name) ? [] : link(name, target))),
    ...names.map((name) => link(name, join(home.outside, name))),
  ];
  const files = Object.keys(SETTINGS)
    .filter((name) => !within(names, name) && existsSync(inUsersHome(name, env)))
    .map((name) => ({
      path: join(home.inside, name),
      text: excerpt(name, readBytes(inUsersHome(name, env), 0).toString()),
    }));
  return { links: links.sort((a, b) => a.path.length - b.path.length), files };
}
