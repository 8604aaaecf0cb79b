import { mergeTrees } from './commit.js';
import type { Git } from './git.js';
import type { Commit, Graph } from './graph.js';
import { editOf, Tip } from './tip.js';
import { wasUndone } from './undone.js';

export interface Sought {
  commit: string;
  /** Where its own change begins. By default, where it parts from the tip. */
  base?: string;
  /** Work that was broken off may be so little that another task made the same edit. Only its own commits count. */
  isUnfinished?: boolean;
}

/** Whether a change is in `tip` now: it came by a merge, a rebase or a squash, and has not been taken out again. */
export const hasLanded = (git: Git, change: Sought, tip: string): Promise<boolean> => isOn(new Tip(git, tip), change);

/** The same, for many changes at the cost of a few: they share a `Tip`. */
export async function isOn(tip: Tip, sought: Sought): Promise<boolean> {
  const [commit, named] = await Promise.all([tip.idOf(sought.commit), sought.base && tip.idOf(sought.base)]);
  const graph = await tip.graphWith(commit, named || commit);
  const { own, footing } = graph.beside(commit);
  const forks = footing.length > 1 ? await forksOf(tip, commit) : footing;
  const [fork] = forks;
  if (!fork) return false;
  const lines = { commit, base: named || fork, fork, forks, own, graph, isUnfinished: sought.isUnfinished };
  return (await hasArrived(tip, lines)) && !(await wasUndone(tip, lines));
}

const forksOf = async ({ git, id }: Tip, commit: string): Promise<string[]> =>
  (await git.text(['merge-base', '--all', id, commit])).split('\n');

interface Lines extends Sought {
  base: string;
  /** The last commit that it shares with the tip, and all such where their histories have crossed. */
  fork: string;
  forks: string[];
  /** Its commits that the tip lacks. */
  own: Commit[];
  graph: Graph;
}

async function hasArrived(tip: Tip, lines: Lines): Promise<boolean> {
  const { commit, fork, graph, isUnfinished } = lines;
  if (fork === commit || graph.about(commit).some(({ squashes }) => squashes.includes(commit))) return true;
  const signs = isUnfinished ? [wasRebased] : [wasRebased, hasItsPatch, addsNothing];
  for (const sign of signs) if (await sign(tip, lines)) return true;
  return false;
}

/** Each commit has a copy: one with its patch or, where a conflict changed that, with its author, date and message. */
async function wasRebased(tip: Tip, { base, commit, own, graph, isUnfinished }: Lines): Promise<boolean> {
  const isTheirs = (it: Commit) => it.parents.length < 2 && !graph.reaches(commit, it);
  const hasCopy = async (it: Commit) => {
    if (graph.stampedLike(it).some(isTheirs)) return true;
    const copies = isUnfinished ? [] : await tip.copiesOf(editOf(it), graph);
    return copies.some((copy) => isTheirs(copy) && !graph.reaches(base, copy));
  };
  const commits = own.filter((it) => it.parents.length < 2 && !graph.reaches(base, it));
  return commits.length > 0 && (await Promise.all(commits.map(hasCopy))).every(Boolean);
}

/** One commit has the whole change as its patch, with or without the work that it was built on. */
async function hasItsPatch(tip: Tip, { base, commit, fork, graph }: Lines): Promise<boolean> {
  const isCopied = async (from: string) =>
    (await tip.copiesOf({ from, to: commit }, graph)).some((copy) => !graph.reaches(from, copy));
  return (await Promise.all([fork, base].map(isCopied))).includes(true);
}

/** However it got there, the tip holds the change now. */
async function addsNothing(tip: Tip, { commit, fork, forks }: Lines): Promise<boolean> {
  if (forks.length === 1) return tip.isUnmovedBy(fork, commit);
  const { git, id } = tip;
  const [{ tree, clean }, [tipTree]] = await Promise.all([mergeTrees(git, id, commit), git.resolve(`${id}^{tree}`)]);
  return clean && tree === tipTree;
}
