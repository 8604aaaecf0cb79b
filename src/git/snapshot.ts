import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { removeTree } from '../files/trees.js';
import { asText, BYTES, type Git, naming, onDisk } from './git.js';
import { entriesOf, type IndexChange, namesOf } from './index-changes.js';
import { PATIENCE } from './private-repository.js';
import { type Addition, excess, type SizeLimit } from './size-limit.js';
import { declaredSubmodules } from './submodules.js';
import { fingerprint, isUnder, ownership, type Supplied } from './supplied.js';
import type { Worktree } from './worktree.js';

export interface SnapshotRequest {
  /** The commit at which the coder began. */
  since: string;
  supplied: Supplied;
  limit: SizeLimit;
}

export interface Snapshot {
  tree: string;
  /** Tells the paths that hold set-up's work or a copied file, and so must be in no commit. */
  isWithheld: (path: string) => boolean;
  /** What git cannot read, or will not have in a tree. */
  refused: string[];
  /** Supplied files that the coder has edited and would have committed. */
  edited: string[];
  /** What would take the change over the size limit. */
  excess: string[];
}

/** Writes a tree of everything in the worktree that is the coder's. The files on disk decide, and nothing else. */
export function snapshot(worktree: Worktree, { since, supplied, limit }: SnapshotRequest): Promise<Snapshot> {
  return worktree.withScratchIndex(async (git, index) => {
    if (!existsSync(index)) await git.run(['read-tree', since]);
    const start = await git.text(['write-tree']);
    const refused = new Set<string>();
    const withheld = new Set<string>();
    const { isSupplied, isTouched } = ownership(worktree.dir, supplied);

    const { changed, added } = await findWork(worktree, git, start, refused);
    const edited = [...changed, ...added].map(asText).filter((path) => isSupplied(path) && isTouched(path));
    const sized = (name: string) => sizeOf(worktree.dir, name, refused);
    const edits = changed.filter((name) => !isSupplied(asText(name))).flatMap(sized);
    const additions: Addition[] = [];
    for (const file of added.filter((name) => !isSupplied(asText(name))).flatMap(sized)) {
      const made = supplied.made?.[asText(file.name)];
      if (made && made === (await fingerprint(onDisk(worktree.dir, file.name)))) withheld.add(asText(file.name));
      else additions.push(file);
    }
    const counted = [...additions, ...edits.filter(({ bytes }) => bytes > limit.bytes)];
    const over = excess(counted, limit);
    const left = new Set(namesOf(counted).filter(isUnder(over)));
    const names = namesOf([...edits, ...additions]).filter((name) => !left.has(name));
    if (names.length > 0) {
      const { stderr } = await git.run(['update-index', '--add', '--replace', '-z', '--stdin'], naming(names));
      for (const [, path = ''] of stderr.matchAll(/^Ignoring path (.*)$/gm)) refused.add(path);
    }

    const entries = await entriesOf(git, ['diff-index', '--cached', start]);
    const passedOver = new Set([...left, ...changed.filter((name) => isSupplied(asText(name)))]);
    const bySetUp = entries.filter(
      ({ name, status, after }) => supplied.changed[asText(name)] === (status === 'D' ? null : after.id),
    );
    for (const { name } of bySetUp) withheld.add(asText(name));
    const unread = entries.filter(({ name }) => passedOver.has(name) || refused.has(asText(name)));
    const undone = [...bySetUp, ...unread, ...(await asCheckedOut(worktree, entries, start))];
    if (undone.length > 0) {
      const lines = undone.map(({ name, before }) => `${before.mode} ${before.id}\t${name}`);
      await git.run(['update-index', '-z', '--index-info'], naming(lines));
    }
    return {
      tree: await git.text(['write-tree']),
      isWithheld: (path) => withheld.has(path) || isSupplied(path),
      refused: [...refused],
      edited,
      excess: over.map(asText),
    };
  });
}

/** Takes deleted files out of the index, and answers with those to put in. */
async function findWork(worktree: Worktree, git: Git, start: string, refused: Set<string>) {
  const [dirty, staged, sparse] = await Promise.all([
    entriesOf(git, ['diff-files']),
    stagedIn(worktree, start),
    hiddenIn(worktree),
  ]);
  const having = (entries: IndexChange[], statuses: string) =>
    namesOf(entries.filter((it) => statuses.includes(it.status)));
  const isThere = (name: string) => isPlainFile(worktree.dir, name);
  const restaged = having(staged, 'M').filter(isThere);
  const removed = [...having(dirty, 'D').filter((name) => !sparse.has(name)), ...having(staged, 'D').filter(isThere)];
  // Without its entry, a file is read again whatever its time and size, or is left out if it is now ignored.
  if (removed.length + restaged.length > 0) {
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], naming([...removed, ...restaged]));
  }

  const gone = new Set(removed);
  const changed = new Set([...having(dirty, 'MT').filter((name) => !gone.has(name)), ...restaged]);
  const added = new Set([...(await untracked(worktree, git, refused)), ...having(staged, 'A').filter(isThere)]);
  return { changed: [...changed], added: [...added].filter((it) => !changed.has(it)) };
}

/** The coder's index only points at files to look at, such as an ignored one that it added by force. */
async function stagedIn({ git, gitDir }: Worktree, start: string): Promise<IndexChange[]> {
  const index = join(gitDir, 'index');
  if (!existsSync(index)) return [];
  return entriesOf(git.with({ GIT_INDEX_FILE: index }), ['diff-index', '--cached', start], PATIENCE).catch(() => []);
}

/** Files that the coder's own sparse checkout took off the disk were not deleted. */
async function hiddenIn({ git, gitDir }: Worktree): Promise<Set<string>> {
  if (!existsSync(join(gitDir, 'info/sparse-checkout'))) return new Set();
  const options = { ...BYTES, ...PATIENCE, env: { GIT_INDEX_FILE: join(gitDir, 'index') } };
  const entries = await git.list(['ls-files', '-z', '-t'], options).catch(() => []);
  return new Set(entries.filter((entry) => entry.startsWith('S ')).map((entry) => entry.slice(2)));
}

/**
 * Git lists a nested repository as a folder and would save only a pointer into it, which dies with the worktree. One
 * entry in the index makes it an ordinary folder. A declared submodule stays a pointer.
 */
async function untracked(worktree: Worktree, git: Git, refused: Set<string>): Promise<string[]> {
  const submodules = new Set((await declaredSubmodules(worktree)).map(({ path }) => `${path}/`));
  const placeholders: string[] = [];
  for (;;) {
    const { stdout, stderr } = await git.run(['ls-files', '-z', '--others', '--exclude-standard'], BYTES);
    for (const [, path = ''] of stderr.matchAll(/could not open directory '(.*)': /g)) refused.add(path);
    const names = stdout.split('\0').filter(Boolean);
    const nested = names.filter((name) => name.endsWith('/') && !submodules.has(asText(name)));
    const fresh = nested.filter((name) => !placeholders.some((entry) => `${dirname(entry)}/` === name));
    if (fresh.length === 0) {
      if (placeholders.length > 0)
        await git.run(['update-index', '--force-remove', '-z', '--stdin'], naming(placeholders));
      for (const name of nested) refused.add(asText(name));
      return names.filter((name) => !nested.includes(name)).map((name) => name.replace(/\/$/, ''));
    }
    const blob = await git.text(['hash-object', '--stdin'], { input: '' });
    const entries = fresh.map((name) => name + randomUUID());
    await git.run(['update-index', '-z', '--index-info'], naming(entries.map((name) => `100644 ${blob}\t${name}`)));
    placeholders.push(...entries);
  }
}

function sizeOf(dir: string, name: string, refused: Set<string>): Addition[] {
  try {
    const stats = lstatSync(onDisk(dir, name));
    if (stats.isFile()) accessSync(onDisk(dir, name), constants.R_OK);
    if (stats.isFile() || stats.isSymbolicLink() || stats.isDirectory()) return [{ name, bytes: stats.size }];
  } catch (error) {
    // A live coder may have removed it since.
    if (codeOf(error) === 'ENOENT') return [];
  }
  refused.add(asText(name));
  return [];
}

/** True for a file or a link that is reached through no link. */
function isPlainFile(dir: string, name: string): boolean {
  try {
    const folder = (path: string) => realpathSync.native(onDisk(dir, path), 'latin1');
    return !lstatSync(onDisk(dir, name)).isDirectory() && folder(dirname(name)) === join(folder('.'), dirname(name));
  } catch {
    return false;
  }
}

/**
 * Files that differ only because git would store them otherwise today, as when a CRLF file was committed before its
 * `text` attribute. A coder that changes the attributes may mean just that.
 */
async function asCheckedOut(worktree: Worktree, entries: IndexChange[], start: string): Promise<IndexChange[]> {
  const edited = entries.filter(({ before, after }) => before.mode === after.mode && after.mode.startsWith('100'));
  if (edited.length === 0 || entries.some(({ name }) => /(^|\/)\.gitattributes$/.test(name))) return [];
  return worktree.withScratchIndex(async (git, index) => {
    const originals = `${index}.files`;
    try {
      if (!existsSync(index)) await git.run(['read-tree', start]);
      await git.run(['checkout-index', `--prefix=${originals}/`, '-z', '--stdin'], naming(namesOf(edited)));
      const same: IndexChange[] = [];
      for (const entry of edited) {
        const [was, is] = [onDisk(originals, entry.name), onDisk(worktree.dir, entry.name)];
        if (lstatSync(was).size === lstatSync(is).size && (await fingerprint(was)) === (await fingerprint(is)))
          same.push(entry);
      }
      return same;
    } finally {
      await removeTree(originals);
    }
  });
}
