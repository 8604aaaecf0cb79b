import { SQUASHES } from '../domain/merge.js';
import { mergeTrees } from './commit.js';
import type { Git } from './git.js';

/** Whether all the work up to `commit` is in `tip`, be it by a merge, a rebase or a squash. */
export async function hasLanded(git: Git, commit: string, tip: string): Promise<boolean> {
  if (await git.contains(tip, commit)) return true;
  const fork = await git.text(['merge-base', tip, commit], { answers: [1] });
  if (!fork) return false;
  for (const sign of [addsNothing, wasRebased, wasSquashed]) if (await sign(git, { commit, tip, fork })) return true;
  return false;
}

interface Lines {
  commit: string;
  tip: string;
  fork: string;
}

/** However it got there, the tip holds the change now. */
async function addsNothing(git: Git, { commit, tip }: Lines): Promise<boolean> {
  const [{ tree, clean }, [tipTree]] = await Promise.all([mergeTrees(git, tip, commit), git.resolve(`${tip}^{tree}`)]);
  return clean && tree === tipTree;
}

/** Each commit has a copy: one with its patch or, where a conflict changed that, with its author, date and message. */
async function wasRebased(git: Git, { commit, tip }: Lines): Promise<boolean> {
  const log = (...range: string[]) => git.list(['log', '-z', '--no-merges', '--format=%at %ae %B', ...range, '--']);
  const [own, unmatched, theirs] = await Promise.all([
    log(`${tip}..${commit}`),
    log('--cherry-pick', '--right-only', `${tip}...${commit}`),
    log(`${commit}..${tip}`),
  ]);
  return own.length > 0 && unmatched.every((entry) => theirs.includes(entry));
}

/** One commit has the whole change as its patch, or names `commit` as `git merge --squash` and Gaffer's do. */
async function wasSquashed(git: Git, { commit, tip, fork }: Lines): Promise<boolean> {
  const names = [`--grep=^commit ${commit}$`, `--grep=^${SQUASHES}: ${commit}$`];
  if (await git.text(['rev-list', '-n', '1', ...names, `${fork}..${tip}`, '--'])) return true;
  const whole = await scratchCommit(git, commit, fork);
  return (await git.text(['cherry', tip, whole, fork])).startsWith('-');
}

/** The files of one commit on top of another, made only to put a question to git. */
export const scratchCommit = (git: Git, files: string, parent: string, message = 'Scratch'): Promise<string> =>
  git.text(['commit-tree', `${files}^{tree}`, '-p', parent, '-m', message], {
    config: ['user.name=Gaffer', 'user.email=gaffer@localhost'],
  });
