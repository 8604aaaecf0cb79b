import { SQUASHES } from '../domain/merge.js';
import { mergeTrees, scratchCommit } from './commit.js';
import type { Git } from './git.js';
import { wasUndone } from './undone.js';

export interface Sought {
  commit: string;
  /** Where its own change begins. By default, where it parts from the tip. */
  base?: string;
  /** Work that was broken off may be so little that another task made the same edit. Only its own commits count. */
  isUnfinished?: boolean;
}

/** Whether a change is in `tip` now: it came by a merge, a rebase or a squash, and has not been taken out again. */
export async function hasLanded(git: Git, change: Sought, tip: string): Promise<boolean> {
  const fork = await git.text(['merge-base', tip, change.commit], { answers: [1] });
  const lines = { ...change, base: change.base ?? fork, tip, fork };
  return fork !== '' && (await hasArrived(git, lines)) && !(await wasUndone(git, lines, tip));
}

type Lines = Sought & Record<'base' | 'tip' | 'fork', string>;

async function hasArrived(git: Git, lines: Lines): Promise<boolean> {
  if (lines.fork === lines.commit) return true;
  const signs = lines.isUnfinished ? [isNamed, wasRebased] : [isNamed, addsNothing, wasRebased, hasItsPatch];
  for (const sign of signs) if (await sign(git, lines)) return true;
  return false;
}

/** A squash names it, as `git merge --squash` and Gaffer's do. */
async function isNamed(git: Git, { commit, tip, fork }: Lines): Promise<boolean> {
  const names = [`--grep=^commit ${commit}$`, `--grep=^${SQUASHES}: ${commit}$`];
  return (await git.text(['rev-list', '-n', '1', ...names, `${fork}..${tip}`, '--'])) !== '';
}

/** However it got there, the tip holds the change now. */
async function addsNothing(git: Git, { commit, tip }: Lines): Promise<boolean> {
  const [{ tree, clean }, [tipTree]] = await Promise.all([mergeTrees(git, tip, commit), git.resolve(`${tip}^{tree}`)]);
  return clean && tree === tipTree;
}

/** Each commit has a copy: one with its patch or, where a conflict changed that, with its author, date and message. */
async function wasRebased(git: Git, { base, commit, tip, isUnfinished }: Lines): Promise<boolean> {
  const log = (...range: string[]) => git.list(['log', '-z', '--no-merges', '--format=%at %ae %B', ...range, '--']);
  const [own, unmatched, theirs] = await Promise.all([
    log(`${tip}..${commit}`, `^${base}`),
    isUnfinished ? undefined : log('--cherry-pick', '--right-only', `${tip}...${commit}`, `^${base}`),
    log(`${commit}..${tip}`),
  ]);
  return own.length > 0 && (unmatched ?? own).every((entry) => theirs.includes(entry));
}

/** One commit has the whole change as its patch, with or without the work that it was built on. */
async function hasItsPatch(git: Git, { base, commit, tip, fork }: Lines): Promise<boolean> {
  for (const from of new Set([fork, base])) {
    const whole = await scratchCommit(git, commit, from);
    if ((await git.text(['cherry', tip, whole, from])).startsWith('-')) return true;
  }
  return false;
}
