import type { Secret } from '../domain/secrets.js';
import { makeReadable } from '../files/trees.js';
import { CoderHistory } from './coder-history.js';
import { type CommitRequest, createCommit } from './commit.js';
import { forkOf, madeFrom } from './fork.js';
import type { Git } from './git.js';
import { type Leak, leaksIn } from './secrets.js';
import { type Snapshot, type SnapshotRequest, snapshot } from './snapshot.js';
import { ownership } from './supplied.js';
import type { Worktree } from './worktree.js';

export interface SaveRequest extends SnapshotRequest, Pick<CommitRequest, 'message' | 'warn'> {
  branch: string;
  /** What the change was measured against when the coder began. */
  base: string;
  /** The tip that Gaffer began to merge into the worktree. */
  merge?: string;
  /** Where the target stands now, here and at the remote. */
  tips: () => Promise<string[]>;
  secrets: Secret[];
}

export interface SavedWork extends Pick<Snapshot, 'refused' | 'excess'> {
  commit: string;
  base: string;
  /** The secrets that the files hold, and those that a squash took out of the history. */
  leaks: Leak[];
  /** Work that the commit does not contain: what the coder stashed, and what it left on the run's branch. */
  aside: { stash?: string; branch?: string };
  /** The user's other branches whose commits the coder has taken in. */
  takenIn: string[];
}

/**
 * Makes a commit, in the user's repository, of exactly the files that the coder left. Its history is the coder's own
 * where that is sound, and is squashed where not. Only for when nothing runs in the worktree.
 */
export async function saveWork(worktree: Worktree, request: SaveRequest): Promise<SavedWork> {
  const { since, limit } = request;
  const git = worktree.repo;
  await worktree.private.cutOff();
  const history = new CoderHistory(worktree, since);
  const [heads, files] = await Promise.all([history.heads(request.branch), filesOf(worktree, request)]);
  const take = (...commits: string[]) => history.take(commits, limit, files.isWithheld);

  const tip =
    heads.branch && ![since, heads.head].includes(heads.branch) && (await take(heads.branch))
      ? heads.branch
      : undefined;
  // A coder that commits, and then only looks at another branch, has not taken its work back.
  const wandered = tip !== undefined && (await isUsersOwn(worktree, files.tree, heads.head));
  const claimed = wandered ? [tip] : [heads.head ?? since, heads.merging].filter((head) => head !== undefined);
  const isSound = await take(...claimed);
  const tree = wandered || !worktree.exists ? `${isSound ? claimed[0] : since}^{tree}` : files.tree;

  const { base, isTrue } = await baseOf(isSound ? git : history.view, git, tree, claimed, request);
  const fallback = base !== request.base && (await leavesHistoryBehind(git, request, base)) ? [base] : [since, base];
  const commitOn = (parents: string[]) => commitFiles(git, tree, parents, request);
  let commit = await commitOn(isSound && isTrue ? claimed : fallback);

  const leaks = await leaksIn(git, base, commit, request.secrets);
  if (leaks.length > 0) commit = await commitOn([base]);
  const aside = {
    stash: heads.stash && (await take(heads.stash)) ? heads.stash : undefined,
    branch: tip && !wandered && !(await git.contains(commit, tip)) ? tip : undefined,
  };
  const takenIn = claimed.join() === since ? [] : await branchesIn(git, commit, [since, base]);
  return { commit, base, leaks, aside, takenIn, refused: [...files.refused, ...files.edited], excess: files.excess };
}

/** Whether the new base lacks the old one, so that the work's earlier commits would bring that back. */
const leavesHistoryBehind = async (git: Git, { base: old, merge }: SaveRequest, base: string): Promise<boolean> =>
  base === merge ? !(await git.contains(base, old)) : git.contains(old, base);

/** The branches that `commit` contains and none of `known` does. Those of runs are nobody's unfinished work. */
export async function branchesIn(git: Git, commit: string, known: string[]): Promise<string[]> {
  const filters = [`--merged=${commit}`, ...known.map((it) => `--no-merged=${it}`)];
  const names = await git.text(['for-each-ref', '--format=%(refname:lstrip=2)', ...filters, 'refs/heads']);
  return names.split('\n').filter((name) => name && !name.startsWith('gaffer/'));
}

async function filesOf(worktree: Worktree, request: SaveRequest): Promise<Snapshot> {
  if (!worktree.exists) {
    const { isSupplied } = ownership(worktree.dir, request.supplied);
    return { tree: '', isWithheld: isSupplied, refused: [], edited: [], excess: [] };
  }
  const files = await snapshot(worktree, request);
  if (files.refused.length === 0) return files;
  await makeReadable(worktree.dir);
  return snapshot(worktree, request);
}

/** Whether the files are just those of a commit that the user had already. */
async function isUsersOwn({ repo }: Worktree, tree: string, head?: string): Promise<boolean> {
  return head !== undefined && (await repo.resolve(`${head}^{tree}`))[0] === tree;
}

/** What to measure the change from, and whether the coder's history says so too. */
async function baseOf(view: Git, git: Git, tree: string, heads: string[], { since, base, merge, tips }: SaveRequest) {
  if (heads.join() === since) return { base, isTrue: true };
  const later = [...(await tips()), ...(merge ? [merge] : [])];
  const fork = await forkOf(view, heads, base, later).catch((error) =>
    view === git ? Promise.reject(error) : undefined,
  );
  if (!fork || !(await git.resolve(fork))[0]) return { base, isTrue: false };
  // Gaffer put a merge's files there itself, so what the coder then took out of them was its own decision.
  const merged = merge && (await forkOf(view, heads, merge, [])) === merge && (await git.contains(fork, merge));
  const began = merged ? merge : base;
  const real = fork === began ? fork : await madeFrom(git, tree, began, fork);
  return { base: real, isTrue: real === fork };
}

/** A lone parent that has just these files is the commit already. */
async function commitFiles(git: Git, files: string, candidates: string[], request: SaveRequest): Promise<string> {
  const commits = [...new Set(candidates)];
  const latest = commits.length > 1 ? await git.text(['merge-base', '--independent', ...commits]) : commits.join();
  const parents = commits.filter((commit) => latest.includes(commit));
  const [tree = files, parentsTree] = await git.resolve(files, `${parents[0]}^{tree}`);
  if (parents.length === 1 && tree === parentsTree) return parents.join();
  return createCommit(git, { ...request, tree, parents });
}
