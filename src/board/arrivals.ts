import type { Board, BoardTask } from '../domain/board.js';
import { succeeded } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import { partsBranchOf } from '../domain/spec.js';
import type { Env, Git } from '../git/git.js';
import { hasLanded } from '../git/landed.js';
import { ORIGIN, Remote } from '../git/remote.js';
import { gitOf } from '../git/repository.js';
import { wasUndone } from '../git/undone.js';
import { pullRequestOf } from '../run/delivery/forge.js';
import type { BoardFolder } from '../store/board-folder.js';
import { digest } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { latestOf } from '../store/succession.js';
import { mayHaveLanded } from './delivered.js';

const ONLINE_MS = 20_000;

interface Looking {
  online?: boolean;
  signal?: AbortSignal;
  /** The `absent` of an earlier look. */
  absent?: string[];
}

/** One look at which of a board's tasks have reached the branch that the board was started for. */
export class Arrivals {
  readonly board: Board;
  /** Stands for each pair of a work and a tip that does not hold it. */
  readonly absent: string[] = [];
  readonly #git: Git;
  #tips?: Promise<string[]>;
  #whole?: Promise<string | undefined>;

  constructor(
    private readonly folder: BoardFolder,
    private readonly env: Env,
    private readonly looking: Looking,
  ) {
    this.board = folder.view();
    this.#git = gitOf(folder.spec.source, env);
  }

  /** A commit as of which the task is done there, if it is. */
  async commitOf(task: BoardTask): Promise<string | undefined> {
    const { whole } = this.board;
    if (!whole || !succeeded(task.status)) return this.#own(task);
    // A squash of the whole hides its parts.
    this.#whole ??= this.#own(whole);
    return (await this.#own(task)) ?? this.#whole;
  }

  async #own({ runId, status, commit }: BoardTask): Promise<string | undefined> {
    const first = storedRun(this.folder.home, runId ?? '');
    if (!first?.has('spec')) return succeeded(status) && commit ? this.#landed(commit) : undefined;
    const run = latestOf(first);
    const { outcome, settlement, base, commit: work } = run.view();
    if (outcome?.status === 'already_done') return this.#landed(base.commit);
    if (!work || !mayHaveLanded(run) || settlement?.result === 'discarded') return undefined;

    const delivered = run.events.of('delivery.finished').at(-1)?.commit ?? work;
    const isPart = this.board.whole && !partsBranchOf(run.spec);
    if (isUrl(this.board.repo) && outcome?.status === 'shipped' && run.spec.config.deliver === 'merge')
      return delivered;
    const landed = await this.#landed(delivered, base.commit);
    if (landed || isPart) return landed;
    return settlement || (await this.#wasMerged(run, delivered)) ? delivered : undefined;
  }

  /** The work itself if a tip contains it, or else the tip that holds it rebased or squashed. */
  async #landed(commit: string, base?: string): Promise<string | undefined> {
    const git = this.#git;
    this.#tips ??= this.#findTips();
    for (const tip of await this.#tips) {
      const pair = digest(commit, tip);
      const isThere =
        !this.looking.absent?.includes(pair) &&
        (await git.resolve(`${commit}^{commit}`))[0] &&
        (await hasLanded(git, commit, tip)) &&
        !(base && (await wasUndone(git, { base, commit }, tip)));
      if (isThere) return (await git.contains(tip, commit)) ? commit : tip;
      this.absent.push(pair);
    }
    return undefined;
  }

  async #findTips(): Promise<string[]> {
    const { ref } = this.board.base;
    const [head, ...tips] = await this.#git.resolve('HEAD', `refs/heads/${ref}`, `refs/remotes/${ORIGIN}/${ref}`);
    // Work that began at a tag or a bare commit belongs wherever the user is now.
    if (!tips.some(Boolean)) tips.push(head);
    if (this.looking.online && this.board.deliver === 'pr') {
      const remote = new Remote(this.#git, { signal: this.looking.signal, timeoutMs: ONLINE_MS });
      tips.push(await remote.tipOf(ref).catch(() => undefined));
    }
    return [...new Set(tips.filter((tip) => tip !== undefined))];
  }

  /** GitHub knows of a merge that git cannot recognise. Without an answer, the work has not landed. */
  async #wasMerged({ spec }: RunFolder, commit: string): Promise<boolean> {
    if (!this.looking.online || spec.config.deliver !== 'pr') return false;
    const pull = await pullRequestOf(spec, this.env, AbortSignal.timeout(ONLINE_MS)).catch(() => undefined);
    return pull?.state === 'merged' && pull.head === commit;
  }
}
