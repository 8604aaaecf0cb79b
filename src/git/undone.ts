import { SQUASHES } from '../domain/merge.js';
import { mergeTrees, scratchCommit } from './commit.js';
import type { Git } from './git.js';
import { pathsBetween } from './history.js';

/** Enough to tell who touched a change last, and few enough for a command line. */
const MOST_PATHS = 100;

interface Change {
  base: string;
  commit: string;
}

/** Whether someone has taken a change that reached `tip` out of it again. */
export async function wasUndone(git: Git, change: Change, tip: string): Promise<boolean> {
  const { base, commit } = change;
  if (tip === commit || base === commit) return false;
  const [paths, since] = await Promise.all([pathsBetween(git, base, commit), pathsBetween(git, commit, tip)]);
  const touched = new Set(since);
  if (!paths.some((path) => touched.has(path))) return false;
  if (await wasReverted(git, change, tip)) return !(await changesNothing(git, tip, base, commit));
  return (await changesNothing(git, tip, commit, base)) && !(await wasSuperseded(git, base, paths, tip));
}

/** Whether a branch has held the commit, or a squash that names it, as far back as its reflog goes. */
export async function wasEverOn(git: Git, commit: string, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  if ((await git.resolve(ref, `${commit}^{commit}`)).includes(undefined)) return false;
  const input = `${ref}\n${await git.text(['log', '--walk-reflogs', '--format=%H', ref, '--'])}\n`;
  const find = (stdin: string, ...args: string[]) =>
    git.text(['rev-list', '-n1', '--stdin', ...args], { input: stdin });
  if (!(await find(input.replace(/^(?=.)/gm, '^'), commit))) return true;
  return Boolean(await find(input, '--fixed-strings', `--grep=${commit}`, `^${commit}`));
}

/** Whether the last word on the commit, or on the merge or squash that brought it, is a `git revert`. */
async function wasReverted(git: Git, { base, commit }: Change, tip: string): Promise<boolean> {
  const range = [`${base}..${tip}`, '--'];
  if (!(await git.text(['rev-list', '-n1', '--grep=^This reverts commit ', ...range]))) return false;
  let [latest, reverted] = [[] as string[], false];
  for (const entry of await git.list(['log', '-z', '--reverse', '--topo-order', '--format=%H %P%n%B', ...range])) {
    const [id = '', , ...merged] = entry.slice(0, entry.indexOf('\n')).split(' ');
    const isSquash = [`\n${SQUASHES}: `, '\ncommit '].some((name) => entry.includes(name + commit));
    if (id === commit || isSquash) [latest, reverted] = [[id], false];
    else if (merged.includes(commit) && !reverted) latest.push(id);
    else if (latest.some((it) => entry.includes(`This reverts commit ${it}`))) [latest, reverted] = [[id], !reverted];
  }
  return reverted;
}

/** Whether the edit that leads from one commit's files to another's would leave `tip` as it is. */
async function changesNothing(git: Git, tip: string, from: string, to: string): Promise<boolean> {
  const [now, edited, [tipTree]] = await Promise.all([
    scratchCommit(git, tip, from),
    scratchCommit(git, to, from),
    git.resolve(`${tip}^{tree}`),
  ]);
  const { tree, clean } = await mergeTrees(git, now, edited);
  return clean && tree === tipTree;
}

/** One task may add what a later one is asked to remove. That must not bring the first back. */
async function wasSuperseded(git: Git, base: string, paths: string[], tip: string): Promise<boolean> {
  const latest = ['log', '-n1', '--format=%(trailers:key=Gaffer-Task)', `${base}..${tip}`];
  return (await git.text([...latest, '--', ...paths.slice(0, MOST_PATHS)])) !== '';
}
