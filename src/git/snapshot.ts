import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Git } from './git.js';
import type { Worktree } from './worktree.js';

/** What set-up and `copy` put in a worktree, which is never committed. */
export interface Supplied {
  /** Files and whole folders that git did not track. */
  untracked: string[];
  /** Tracked files that set-up changed, with the blob it left. They count as the coder's once they differ from that. */
  changed: Record<string, string | null>;
}

export const NOTHING_SUPPLIED: Supplied = { untracked: [], changed: {} };

/** Looks at a fresh worktree just after its set-up. */
export async function findSupplied(worktree: Worktree): Promise<Supplied> {
  const { git } = worktree;
  const [untracked, modified] = await Promise.all([
    git.list(['ls-files', '-z', '--others', '--directory', '--no-empty-directory']),
    git.list(['ls-files', '-z', '--modified']),
  ]);
  if (modified.length === 0) return { untracked, changed: {} };
  const blobs = await withPrivateIndex(worktree, async (scratch) => {
    await scratch.run(['add', '--update']);
    return scratch.resolve(...modified.map((path) => `:0:${path}`));
  });
  return { untracked, changed: Object.fromEntries(modified.map((path, i) => [path, blobs[i] ?? null])) };
}

/** Gives `work` a git with a copy of the worktree's index, which no lock that an agent left can block. */
export async function withPrivateIndex<T>(worktree: Worktree, work: (git: Git) => Promise<T>): Promise<T> {
  const shared = join(worktree.gitDir, 'index');
  const index = join(worktree.gitDir, `gaffer-index-${randomUUID()}`);
  const git = new Git(worktree.dir, { ...worktree.git.env, GIT_INDEX_FILE: index });
  try {
    if (existsSync(shared)) {
      // Git trusts a file's size and time only if the index is younger than the file, so the copy must be no younger.
      const { mtimeMs } = await stat(shared);
      await copyFile(shared, index);
      await utimes(index, new Date(), Math.floor(mtimeMs / 1000));
    } else {
      await git.run(['read-tree', 'HEAD']);
    }
    return await work(git);
  } finally {
    await Promise.all([index, `${index}.ignore`].map((path) => rm(path, { force: true })));
  }
}

/**
 * Writes a tree of everything in the worktree that is the coder's, through a private index. Supplied paths are as
 * they are in `since`, and come back as `withheld`.
 */
export async function snapshot(git: Git, supplied: Supplied, since: string) {
  await git.run(['add', '--update']);
  await addUntracked(git, supplied.untracked);
  const changed = Object.keys(supplied.changed);
  const blobs = changed.length > 0 ? await git.resolve(...changed.map((path) => `:0:${path}`)) : [];
  const withheld = [
    ...supplied.untracked,
    ...changed.filter((path, i) => (blobs[i] ?? null) === supplied.changed[path]),
  ];
  if (withheld.length > 0) {
    await git.run(['reset', '-q', since, '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: withheld.join('\0'),
    });
  }
  return { tree: await git.text(['write-tree']), withheld };
}

async function addUntracked(git: Git, except: string[]): Promise<void> {
  const ignore = `${git.env.GIT_INDEX_FILE}.ignore`;
  await writeFile(
    ignore,
    except.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`).join(''),
  );
  const others = () => git.list(['ls-files', '-z', '--others', '--exclude-standard', `--exclude-from=${ignore}`]);
  const placeholders: string[] = [];
  let paths = await others();
  // Git lists a nested repository as a folder and would save only a pointer into it, which dies with the worktree.
  // One entry in the index makes it an ordinary folder.
  for (;;) {
    const nested = paths.find((path) => path.endsWith('/'));
    if (!nested) break;
    const blob = await git.text(['hash-object', '-w', '--stdin'], { input: '' });
    placeholders.push(`${nested}${randomUUID()}`);
    await git.run(['update-index', '--add', '--cacheinfo', `100644,${blob},${placeholders.at(-1)}`]);
    paths = await others();
  }
  if (paths.length + placeholders.length === 0) return;
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
    input: [...paths, ...placeholders].map((path) => `${path}\0`).join(''),
  });
}
