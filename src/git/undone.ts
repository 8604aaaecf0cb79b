import { mergeTrees } from './commit.js';
import type { Git } from './git.js';
import { pathsBetween } from './history.js';
import { scratchCommit } from './landed.js';

/** Enough to tell who touched a change last, and few enough for a command line. */
const MOST_PATHS = 100;

/** The work from `base` up to `commit`. */
interface Work {
  base: string;
  commit: string;
}

/** Whether someone has taken work that landed out of `tip` again. */
export const wasUndone = async (git: Git, work: Work, tip: string): Promise<boolean> =>
  (await wasReverted(git, work.commit, tip)) ||
  ((await leftNoTrace(git, work, tip)) && !(await wasSuperseded(git, work, tip)));

/** Whether `git revert` has undone the commit, or the merge that brought it, and was not undone in turn. */
async function wasReverted(git: Git, commit: string, tip: string): Promise<boolean> {
  const since = `${commit}..${tip}`;
  const reverts = await git.list(['log', '-z', '--reverse', '--grep=^This reverts commit ', '--format=%H %B', since]);
  if (reverts.length === 0) return false;
  const merges = (await git.text(['rev-list', '--merges', '--parents', since])).split('\n');
  const merge = merges.findLast((line) => line.endsWith(` ${commit}`))?.split(' ', 1) ?? [];
  let latest = [commit, ...merge];
  let reverted = false;
  for (const revert of reverts) {
    if (!latest.some((id) => revert.includes(`This reverts commit ${id}`))) continue;
    latest = revert.split(' ', 1);
    reverted = !reverted;
  }
  return reverted;
}

/** Undoing the change now would change nothing, however it landed and however it was taken out. */
async function leftNoTrace(git: Git, { base, commit }: Work, tip: string): Promise<boolean> {
  const [now, undone, [tipTree]] = await Promise.all([
    scratchCommit(git, tip, commit),
    scratchCommit(git, base, commit),
    git.resolve(`${tip}^{tree}`),
  ]);
  const { tree, clean } = await mergeTrees(git, now, undone);
  return clean && tree === tipTree;
}

/** One task may add what a later one is asked to remove. That must not bring the first back. */
async function wasSuperseded(git: Git, { base, commit }: Work, tip: string): Promise<boolean> {
  const paths = await pathsBetween(git, base, commit);
  const latest = ['log', '-n', '1', '--format=%(trailers:key=Gaffer-Task)', tip, '--', ...paths.slice(0, MOST_PATHS)];
  return (await git.text(latest)) !== '';
}
