import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { asText, BYTES, naming, onDisk } from './git.js';
import type { Worktree } from './worktree.js';

/** What set-up and `copy` put in a worktree, which is not the coder's work. */
export interface Supplied {
  /** The ignored files and folders, and nested repositories. Version 0.1 lists the copied paths here too. */
  untracked: string[];
  copied?: string[];
  /** When all this was in place, in epoch milliseconds. */
  at?: number;
  /** Tracked files that set-up changed, with the blob it left. They count as the coder's once they differ from that. */
  changed: Record<string, string | null>;
  /** The other files that set-up made, with their fingerprints. They too count as the coder's once they differ. */
  made?: Record<string, string>;
}

export const NOTHING_SUPPLIED: Supplied = { untracked: [], changed: {} };

/** Looks at a fresh worktree just after its set-up. */
export async function findSupplied(worktree: Worktree, copied: string[]): Promise<Supplied> {
  const { git, dir } = worktree;
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  const [ignored, visible, modified] = await Promise.all([
    git.list([...others, '--ignored', '--directory']),
    git.list(others, BYTES),
    git.list(['ls-files', '-z', '--modified'], BYTES),
  ]);
  const nested = visible.filter((name) => name.endsWith('/')).map(asText);
  // Git also lists a folder that is not ignored itself, if all that it holds is.
  const outright = ignored.filter((path, i) => !(path.endsWith('/') && ignored[i + 1]?.startsWith(path)));
  const made: Record<string, string> = {};
  for (const name of visible) if (!name.endsWith('/')) made[asText(name)] = await fingerprint(onDisk(dir, name));

  const changed: Supplied['changed'] = {};
  if (modified.length > 0) {
    await worktree.withScratchIndex(async (scratch) => {
      await scratch.run(['update-index', '--remove', '--info-only', '-z', '--stdin'], naming(modified));
      const entries = await scratch.list(['ls-files', '-z', '--format=%(objectname) %(path)']);
      const blobs = new Map(entries.map((entry) => [entry.slice(entry.indexOf(' ') + 1), entry.split(' ', 1).join()]));
      for (const path of modified.map(asText)) changed[path] = blobs.get(path) ?? null;
    });
  }
  return { untracked: [...outright, ...nested], copied, at: Date.now(), changed, made };
}

/** Tells the coder's files in a worktree from those that were supplied, even where they share a folder. */
export function ownership(dir: string, { untracked, copied = [], made = {}, at = Infinity }: Supplied) {
  const [isInUntracked, isInCopied] = [isUnder(untracked), isUnder(copied)];
  const named = new Set([...untracked, ...copied]);
  // Such a file may hold the user's settings and keys, whatever the coder has added to them.
  const isPrivate = (path: string) =>
    named.has(path) || (isInCopied(path) && (Object.hasOwn(made, path) || isInUntracked(path)));
  const isTouched = (path: string) => {
    try {
      // Unlike the time of modification, this one tells of a file that was moved here too.
      return lstatSync(join(dir, path)).ctimeMs > at;
    } catch {
      return false;
    }
  };
  return {
    /** Such a path is in no commit. */
    isSupplied: (path: string) => isPrivate(path) || (isInUntracked(path) && !isTouched(path)),
    isTouched,
  };
}

/** Tells whether a path is one of `paths`, or lies in one of them. */
export function isUnder(paths: string[]): (path: string) => boolean {
  const roots = new Set(paths.map((path) => path.replace(/\/$/, '')));
  return (path) => {
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (roots.has(path.slice(0, end))) return true;
    }
    return false;
  };
}

/** Equal for files with the same content. */
export async function fingerprint(file: Buffer): Promise<string> {
  const stats = lstatSync(file);
  if (!stats.isFile()) return stats.isSymbolicLink() ? `-> ${readlinkSync(file)}` : '';
  const hash = createHash('sha1');
  await pipeline(createReadStream(file), hash);
  return hash.digest('base64');
}
