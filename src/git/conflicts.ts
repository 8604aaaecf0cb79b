import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BegunMerge } from '../domain/objection.js';
import { mergeTrees } from './commit.js';
import { asText, type Git } from './git.js';
import { pathsBetween } from './history.js';
import { entriesOf } from './index-changes.js';
import { PATIENCE } from './private-repository.js';
import type { Worktree } from './worktree.js';

/** Those of the files that hold conflict markers in a commit. */
export async function stillConflicted(git: Git, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const found = await git.list(['grep', '-z', '-l', '-E', '^(<{7}|>{7}) ', commit, '--', ...files], { answers: [1] });
  return found.map((file) => file.slice(commit.length + 1));
}

/** The files that a merge changed without a conflict, and that `commit`, which claims that merge, has as before it. */
export async function undoneIn(git: Git, commit: string, { ours, theirs }: BegunMerge): Promise<string[]> {
  if (!(await git.contains(commit, theirs))) return [];
  const { tree, conflicts } = await mergeTrees(git, ours, theirs);
  const [brought, changed] = await Promise.all([pathsBetween(git, ours, tree), pathsBetween(git, ours, commit)]);
  const decided = new Set([...conflicts, ...changed]);
  return brought.filter((path) => !decided.has(path));
}

/**
 * The files to which a change adds conflict markers. As for `git diff --check`, a file that is meant to hold some is
 * given another `conflict-marker-size`. `scratch` has an index of its own.
 */
export async function newlyConflicted(scratch: Git, base: string, commit: string): Promise<string[]> {
  const adding = async (marker: string) => {
    const entries = await entriesOf(scratch, ['diff-tree', '-r', '--pickaxe-regex', `-S^${marker}{7} `, base, commit]);
    return entries.map(({ name }) => asText(name));
  };
  const opened = await adding('<');
  if (opened.length === 0) return [];
  const closed = await adding('>');
  const files = await stillConflicted(
    scratch,
    commit,
    opened.filter((file) => closed.includes(file)),
  );
  await scratch.run(['read-tree', commit]);
  const fields = await scratch.list(['check-attr', '-z', '--cached', '--stdin', 'conflict-marker-size'], {
    input: files.map((file) => `${file}\0`).join(''),
  });
  return files.filter((_, i) => !(Number(fields[3 * i + 2]) > 7));
}

/**
 * The conflicts that the coder's own merge, cherry-pick or revert has stopped at, and that show no markers: a file that
 * one side deleted, or a binary one. `commit` has each just as one side had it.
 */
export async function undecidedIn({ git, gitDir }: Worktree, commit: string): Promise<string[]> {
  if (!['MERGE', 'CHERRY_PICK', 'REVERT'].some((name) => existsSync(join(gitDir, `${name}_HEAD`)))) return [];
  const options = { ...PATIENCE, env: { GIT_INDEX_FILE: join(gitDir, 'index') } };
  const stages = await git.list(['ls-files', '-z', '--unmerged'], options).catch(() => []);
  const paths = stages.map((stage) => stage.slice(stage.indexOf('\t') + 1));
  const saved = paths.length > 0 ? await git.resolve(...paths.map((path) => `${commit}:${path}`)) : [];
  return [...new Set(paths.filter((_, i) => stages[i]?.split(' ')[1] === saved[i]))];
}
