// Furnishes the private folder that is HOME inside a sandbox.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { readBytes } from '../files/lines.js';
import { namesIn } from '../files/records.js';
import { holds, type Link, within } from './paths.js';
import type { Policy } from './policy.js';
import { holdsLogin } from './variables.js';

/** Where package managers keep their downloads. */
export const CACHES = [
  ...['.npm', '.cache', '.cargo', '.m2', '.gradle', 'go/pkg'],
  ...['.yarn/berry', '.bun/install/cache', '.local/share/pnpm/store', 'Library/Caches'],
];

const REGISTRY = /^(@[\w.-]+:)?(registry|index|replace-with|(extra-)?index-url|find-links|trusted-host|cafile|cert)$/;

/** Files that say where packages come from and who commits. They hold tokens too, so only these keys are copied. */
const EXCERPTS: Record<string, RegExp> = {
  '.gitconfig': /^(name|email)$/,
  '.config/git/config': /^(name|email)$/,
  '.npmrc': new RegExp(`${REGISTRY.source}|^(nodedir|ignore-scripts)$`),
  '.config/pip/pip.conf': REGISTRY,
  '.pip/pip.conf': REGISTRY,
  '.cargo/config.toml': REGISTRY,
};

export const privateHome = (state: string): string => join(state, 'home');

/** Whether anything was put in a private home besides settings, and notes such as when to look for an update. */
export async function hasInstalls(home: string): Promise<boolean> {
  const ignore = ['.config/**', '.local/state/**', ...Object.keys(EXCERPTS)];
  return (await glob('*/**/*', { cwd: home, dot: true, followSymbolicLinks: false, ignore })).length > 0;
}

/** The one-line settings of an INI or TOML file whose key matches, each under its section. */
export function excerpt(text: string, keys: RegExp): string {
  const kept: string[] = [];
  let section = '';
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line.startsWith('[')) section = line;
    const key = /^([^=\s]+)\s*=\s*\S/.exec(line)?.[1];
    if (!key || !keys.test(key) || holdsLogin(`${section} ${line}`)) continue;
    if (section && kept.findLast((each) => each.startsWith('[')) !== section) kept.push(section);
    kept.push(line);
  }
  return kept.map((line) => `${line}\n`).join('');
}

export interface Furniture {
  /** What each path under HOME stands for. */
  lent: Record<string, string>;
  /** The paths of `read` and `write`. Those in the user's home answer to "~" inside too. */
  granted: string[];
}

export function furnish(home: Policy['home'], { lent, granted }: Furniture): Pick<Policy, 'links' | 'files'> {
  const own = [...Object.keys(lent), ...Object.keys(EXCERPTS)];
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
  const files = Object.entries(EXCERPTS)
    .filter(([name]) => !within(names, name) && existsSync(join(home.outside, name)))
    .map(([name, keys]) => ({
      path: join(home.inside, name),
      text: excerpt(readBytes(join(home.outside, name), 0).toString(), keys),
    }));
  return { links: links.sort((a, b) => a.path.length - b.path.length), files };
}
