import { asText, type Git } from './git.js';
import type { Tip } from './tip.js';

/** Enough to tell who touched a change last, and few enough for a command line. */
const MOST_PATHS = 100;

interface Change {
  base: string;
  commit: string;
}

/** Whether someone has taken a change that reached `tip` out of it again. */
export async function wasUndone(tip: Tip, change: Change): Promise<boolean> {
  const { base, commit } = change;
  if (tip.id === commit || base === commit) return false;
  const files = await tip.filesBetween(base, commit);
  if (files.every(({ after, now }) => now === after)) return false;
  if (await wasReverted(tip, change)) return !(await tip.isUnmovedBy(base, commit));
  const paths = files.map(({ path }) => asText(path));
  return (await tip.isUnmovedBy(base, commit, { undone: true })) && !(await wasSuperseded(tip, base, paths));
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
async function wasReverted(tip: Tip, { base, commit }: Change): Promise<boolean> {
  const graph = await tip.graphWith(await tip.idOf(base));
  const story = new Set(graph.about(commit));
  for (const { id } of story) for (const next of graph.about(id)) story.add(next);
  const since = [...story].filter((it) => !graph.reaches(base, it)).sort((a, b) => a.rank - b.rank);
  let [latest, reverted] = [[] as string[], false];
  for (const { id, parents, squashes, reverts } of since) {
    if (id === commit || squashes.includes(commit)) [latest, reverted] = [[id], false];
    else if (parents.includes(commit, 1) && !reverted) latest.push(id);
    else if (reverts.some((it) => latest.includes(it))) [latest, reverted] = [[id], !reverted];
  }
  return reverted;
}

/** One task may add what a later one is asked to remove. That must not bring the first back. */
async function wasSuperseded({ git, id }: Tip, base: string, paths: string[]): Promise<boolean> {
  const latest = ['log', '-n1', '--format=%(trailers:key=Gaffer-Task)', `${base}..${id}`];
  return (await git.text([...latest, '--', ...paths.slice(0, MOST_PATHS)])) !== '';
}
