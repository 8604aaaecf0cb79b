import { mergeTrees, scratchCommit } from './commit.js';
import type { Git } from './git.js';
import { pathsBetween } from './history.js';

/** The commit at which a history parts from the base or, if that is later, from one of the target's tips. */
export async function forkOf(git: Git, heads: string[], base: string, tips: string[]): Promise<string | undefined> {
  const forks = new Set<string>();
  for (const head of heads) {
    const found = await git.text(['merge-base', '--all', head, base, ...tips], { answers: [1] });
    for (const fork of found.split('\n')) if (fork) forks.add(fork);
  }
  const latest = forks.size > 1 ? (await git.text(['merge-base', '--independent', ...forks])).split('\n') : [...forks];
  return latest.includes(base) ? base : latest[0];
}

/**
 * Which of two commits the files were really made from: `base`, where the coder began, or `fork`, as its history
 * claims. They part when it rebases or resets. Measured from a commit whose work they lack, the files would undo it.
 */
export async function madeFrom(git: Git, tree: string, base: string, fork: string): Promise<string> {
  const [older, newer] = (await git.contains(fork, base)) ? [base, fork] : [fork, base];
  const merged = await mergeTrees(git, await scratchCommit(git, tree, older), newer);
  const [gained, brought] = await Promise.all([pathsBetween(git, tree, merged.tree), pathsBetween(git, older, newer)]);
  if (gained.some((path) => !merged.conflicts.includes(path))) return older;
  // A file in which the two conflict shows nothing either way.
  return merged.conflicts.length < brought.length ? newer : fork;
}
