import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DiffSize } from '../domain/events.js';
import { some } from '../domain/text.js';
import type { Git } from './git.js';

export interface Mention {
  commit: string;
  subject: string;
  onBase: boolean;
}

/** The newest commits, on any branch, whose message has one of the phrases as literal text and whole words. */
export async function findMentions(git: Git, base: string, phrases: string[]): Promise<Mention[]> {
  const greps = phrases.map((phrase) => `--grep=${phrase.replaceAll('\n', ' ')}`);
  // Not the HEADs of other worktrees, one of which may be half made.
  const everywhere = ['--single-worktree', '--all', base];
  const args = ['log', '-z', ...everywhere, '-n', '200', '-i', '-F', ...greps, '--format=%H %B', '--'];
  // PARSE-1 must not be found in PARSE-12.
  const literals = phrases.map((phrase) => phrase.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])(${literals.join('|')})(?![\\p{L}\\p{N}])`, 'iu');
  const found = (await git.list(args))
    .map((entry) => ({ commit: entry.slice(0, base.length), message: entry.slice(base.length + 1) }))
    .filter(({ message }) => whole.test(message));
  return Promise.all(
    found.slice(0, 5).map(async ({ commit, message }) => ({
      commit,
      subject: message.split('\n', 1).join(),
      onBase: await git.contains(base, commit),
    })),
  );
}

export interface Change {
  /** Both sides of a rename are here. */
  paths: string[];
  size: DiffSize;
}

export async function changeBetween(git: Git, base: string, commit: string): Promise<Change> {
  const entries = await git.list(['diff-tree', '-r', '-z', '--numstat', '--no-renames', base, commit]);
  const rows = entries.map((entry) => entry.split('\t'));
  const sum = (column: number) => rows.reduce((lines, row) => lines + (Number(row[column]) || 0), 0);
  return {
    paths: rows.map((row) => row.slice(2).join('\t')),
    size: { files: rows.length, insertions: sum(0), deletions: sum(1) },
  };
}

/** Writes a patch that the user's diff settings do not bend. */
export async function writePatch(git: Git, base: string, commit: string, outputFile: string, options: string[] = []) {
  await git.run(['diff-tree', '-r', '-p', '-M', ...options, base, commit], {
    outputFile,
    config: ['core.quotePath=false'],
  });
}

/** A patch that `git apply` takes, byte for byte. */
export async function patchOf(git: Git, base: string, commit: string): Promise<Buffer> {
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-'));
  try {
    await writePatch(git, base, commit, join(dir, 'patch'), ['--binary']);
    return await readFile(join(dir, 'patch'));
  } finally {
    await rm(dir, { recursive: true });
  }
}

/** How a tree differs from `base`, in a few lines. */
export async function changeSummary(git: Git, base: string, tree: string): Promise<string> {
  const [stat, added] = await Promise.all([
    git.text(['diff-tree', '-r', '--stat=120', '--stat-count=60', base, tree]),
    git.list(['diff-tree', '-r', '-z', '--name-only', '--diff-filter=A', base, tree]),
  ]);
  return [stat, added.length > 0 && `New files: ${some(added, 60)}`].filter(Boolean).join('\n') || 'No changes yet.';
}

/** The paths that differ between two commits or trees. */
export const pathsBetween = (git: Git, from: string, to: string): Promise<string[]> =>
  git.list(['diff-tree', '-r', '-z', '--name-only', from, to]);
