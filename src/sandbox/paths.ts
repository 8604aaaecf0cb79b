import { lstatSync, readlinkSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';

export interface Link {
  path: string;
  target: string;
}

const MOST_LINKS = 40;

/** Whether `path` is `folder` or lies in it. */
export const holds = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);

export const within = (folders: string[], path: string): boolean => folders.some((folder) => holds(folder, path));

/** The paths that lie in none of the others. */
export const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path, _, all) => !all.some((other) => other !== path && holds(other, path)));

/** Resolves the paths that a sandbox is given, and remembers the links on the way, which must exist inside too. */
export class Resolver {
  readonly #links = new Map<string, string>();
  /** The hundreds of links on PATH lead through the same few folders. */
  readonly #notLinks = new Set<string>();

  /** Nothing in a `writable` folder is ever resolved: an earlier launch may have put a link to a secret there. */
  constructor(private readonly writable: string[] = []) {}

  get links(): Link[] {
    return [...this.#links].map(([path, target]) => ({ path, target }));
  }

  /** Undefined for a path that does not exist, or that leads into a writable folder. */
  real(path: string): string | undefined {
    if (!isAbsolute(path)) return undefined;
    const rest = path.split('/');
    const links: [string, string][] = [];
    let real = '/';
    try {
      while (rest.length > 0 && !within(this.writable, real)) {
        const next = join(real, rest.shift() as string);
        if (this.#notLinks.has(next) || !lstatSync(next).isSymbolicLink()) {
          this.#notLinks.add(next);
          real = next;
          continue;
        }
        const target = readlinkSync(next);
        if (links.push([next, target]) > MOST_LINKS) return undefined;
        rest.unshift(...target.split('/'));
        if (isAbsolute(target)) real = '/';
      }
    } catch {
      return undefined;
    }
    for (const link of links) this.#links.set(...link);
    return rest.some(Boolean) ? undefined : real;
  }

  all(paths: string[]): string[] {
    return paths.flatMap((path) => this.real(path) ?? []);
  }
}
