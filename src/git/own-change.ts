// A task's own change is what lies between its base and its commit. Git would merge all of its history, and with that
// bring back what the user has amended away, or find work that was squashed in conflict with itself.
import { SQUASHES } from '../domain/merge.js';
import { scratchCommit } from './commit.js';
import type { Git } from './git.js';
import { mergeAsGitDoes } from './merge.js';
import { Tip } from './tip.js';
import { wasUndone } from './undone.js';

export interface OwnChange {
  base: string;
  commit: string;
}

export interface Meeting {
  /** Has the tip's files, and a history from which git finds just the change's own commits to be new. */
  onto: string;
  /** Whether the change's commits can join the tip's history, and bring nothing else along. */
  keepsHistory: boolean;
}

export async function meet(git: Git, tip: string, { base, commit }: OwnChange): Promise<Meeting> {
  if (tip === base) return { onto: tip, keepsHistory: true };
  const [forks, squashed] = await Promise.all([
    git.text(['merge-base', '--all', tip, commit], { answers: [1] }),
    squashedInto(git, tip, commit),
  ]);
  if (forks === base && squashed.length === 0) return { onto: tip, keepsHistory: true };

  const shared: string[] = [];
  for (const part of [...forks.split('\n'), ...squashed].filter((it) => it && it !== base && it !== commit)) {
    if ((await git.contains(part, base)) && !(await wasUndone(new Tip(git, tip), { base, commit: part })))
      shared.push(part);
  }
  const foreign = await git.text(['rev-list', '-n1', '--no-merges', `${tip}..${base}`, '--']);
  const keepsHistory = !foreign && squashed.length === 0 && forks !== commit;
  return { onto: await scratchCommit(git, tip, [base, ...shared]), keepsHistory };
}

/** The files of `tip` with the change made to them. With conflicts, the tree holds their markers. */
export async function mergeChange(git: Git, tip: string, change: OwnChange) {
  const { onto, keepsHistory } = await meet(git, tip, change);
  return { ...(await mergeAsGitDoes(git, onto, change.commit)), keepsHistory };
}

/** The commits in the history of `commit` that are on `tip` as a squash, by Gaffer or by `git merge --squash`. */
export async function squashedInto(git: Git, tip: string, commit: string): Promise<string[]> {
  const greps = [`--grep=^${SQUASHES}: `, '--grep=^Squashed commit'];
  const messages = await git.text(['log', ...greps, '--format=%B', `${commit}..${tip}`, '--']);
  if (!messages) return [];
  const own = await git.text(['rev-list', `${tip}..${commit}`, '--']);
  return own.split('\n').filter((each) => each && messages.includes(each));
}
