import type { Git } from './git.js';

/** Whether the usual diff of two commits, with its three lines of context, shows a line of a file as `commit` has it. */
export async function diffShows(git: Git, base: string, commit: string, file: string, line: number): Promise<boolean> {
  const diff = ['diff', '--find-renames', '--no-ext-diff', '--no-textconv'];
  const [changed, renames] = await Promise.all([
    git.list([...diff, '--name-only', '-z', base, commit]),
    git.list([...diff, '--name-status', '--diff-filter=R', '-z', base, commit]),
  ]);
  if (!changed.includes(file)) return false;
  // Entries come in threes: a status, the old name and the new. Without its old name, a file would look new throughout.
  const oldNames = renames.filter((_, index) => index % 3 === 1 && renames[index + 1] === file);
  const patch = await git.text([...diff, '-U3', '--inter-hunk-context=0', base, commit, '--', file, ...oldNames]);
  return [...patch.matchAll(/^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, start, count = '1']) => line >= Number(start) && line < Number(start) + Number(count),
  );
}
