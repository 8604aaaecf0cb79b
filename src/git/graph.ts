import { Memo } from '../domain/memo.js';
import { SQUASHES } from '../domain/merge.js';
import type { Git } from './git.js';

export interface Commit {
  id: string;
  parents: string[];
  /** Its author, date and message, which a rebase keeps. */
  stamp: string;
  /** The commits that it names as squashed into it, as `git merge --squash` and Gaffer do. */
  squashes: string[];
  /** The commits that it names as `git revert` does. */
  reverts: string[];
  /** Higher than that of any ancestor. */
  rank: number;
}

const SQUASH = new RegExp(`^(?:commit|${SQUASHES}:) ([0-9a-f]+)$`, 'gm');
const REVERT = /This reverts commit ([0-9a-f]+)/g;
/** `merge-base` walks the history once for each commit that it is given. */
const SAMPLE = 8;

/** The history of a tip and of some other commits, back to an ancestor that they all share. */
export class Graph {
  readonly #commits: Map<string, Commit>;
  /** The commits whose whole history since the floor is here. */
  readonly #covered: Set<string>;
  readonly #onTip: Set<string>;
  /** The tip's commits, under each id or stamp by which they are sought. */
  readonly #sought = new Memo<Commit[]>();
  /** The tip's own commits, oldest first. */
  readonly ofTip: Commit[];

  static async load(git: Git, tip: string, others: string[]): Promise<Graph> {
    const input = [tip, ...others].map((id) => `${id}\n`).join('');
    const log = ['log', '-z', '--stdin', '--reverse', '--topo-order', '--format=%H %P%n%at %ae%n%B'];
    for (let floor = tip, strays = others; ; ) {
      // Work comes in the order of its age, so that the two ends nearly always give the floor at once.
      const ends = new Set([...strays.slice(0, SAMPLE), ...strays.slice(-SAMPLE)]);
      floor = await git.text(['merge-base', '--octopus', floor, ...ends], { answers: [1] });
      const entries = await git.list([...log, '--'], { input: floor ? `${input}^${floor}\n` : input });
      const graph = new Graph(tip, floor, entries.map(commitIn));
      strays = others.filter((id) => !graph.covers(id));
      if (strays.length === 0) return graph;
    }
  }

  private constructor(tip: string, floor: string, commits: Commit[]) {
    this.#commits = new Map(commits.map((commit) => [commit.id, commit]));
    this.#covered = new Set([floor]);
    for (const { id, parents } of commits) if (!floor || parents.some((it) => this.covers(it))) this.#covered.add(id);
    this.#onTip = this.#walk(tip, () => true);
    this.ofTip = commits.filter(({ id }) => this.#onTip.has(id));
    for (const commit of this.ofTip) {
      const { id, stamp, parents, squashes, reverts } = commit;
      for (const key of [id, stamp, ...parents.slice(1), ...squashes, ...reverts])
        this.#sought.of(key, () => []).push(commit);
    }
  }

  covers(id: string): boolean {
    return this.#covered.has(id);
  }

  /** The tip's commits that are this one, or that merge, squash or revert it. */
  about(id: string): Commit[] {
    return this.#sought.get(id) ?? [];
  }

  stampedLike({ stamp }: Commit): Commit[] {
    return this.#sought.get(stamp) ?? [];
  }

  /** Whether `commit` is `id`, or in its history. */
  reaches(id: string, commit: Commit): boolean {
    return this.#walk(id, ({ rank }) => rank > commit.rank).has(commit.id);
  }

  /** The commits in the history of `id` that the tip lacks, and those of the tip's on which they stand. */
  beside(id: string): { own: Commit[]; footing: string[] } {
    const isOwn = (each: string) => this.#commits.has(each) && !this.#onTip.has(each);
    const reached = [...this.#walk(id, (commit) => isOwn(commit.id))];
    return {
      own: reached.filter(isOwn).flatMap((each) => this.#commits.get(each) ?? []),
      footing: reached.filter((each) => !isOwn(each)),
    };
  }

  #walk(from: string, goesPast: (commit: Commit) => boolean): Set<string> {
    const reached = new Set([from]);
    for (const id of reached) {
      const commit = this.#commits.get(id);
      if (commit && goesPast(commit)) for (const parent of commit.parents) reached.add(parent);
    }
    return reached;
  }
}

function commitIn(entry: string, rank: number): Commit {
  const end = entry.indexOf('\n');
  const [id = '', ...parents] = entry.slice(0, end).trim().split(' ');
  const stamp = entry.slice(end + 1);
  const named = (pattern: RegExp) => Array.from(stamp.matchAll(pattern), ([, name = '']) => name);
  return { id, parents, stamp, squashes: named(SQUASH), reverts: named(REVERT), rank };
}
