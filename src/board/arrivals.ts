import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Board, BoardTask } from '../domain/board.js';
import { succeeded } from '../domain/outcome.js';
import { partsBranchOf } from '../domain/spec.js';
import type { Env } from '../git/git.js';
import { Git } from '../git/git.js';
import { hasLanded } from '../git/landed.js';
import { gitOf } from '../git/repository.js';
import { landedAtOrigin } from '../run/delivery/settle.js';
import type { BoardFolder } from '../store/board-folder.js';
import { storedRun } from '../store/runs.js';
import { latestOf } from '../store/succession.js';
import { changeOf } from '../work/change.js';
import type { Works } from '../work/works.js';

const ONLINE_MS = 20_000;

/** One look at which of a board's tasks have reached the branch that the board was started for. */
export class Arrivals {
  readonly board: Board;
  readonly #git: Git;
  #whole?: Promise<string | undefined>;

  constructor(
    private readonly folder: BoardFolder,
    private readonly works: Works,
    private readonly env: Env,
    /** Whether to ask origin about pull requests. */
    private readonly online = false,
  ) {
    this.board = folder.view();
    this.#git = gitOf(folder.spec.source, env);
  }

  /** A commit as of which the task is done there, if it is, and if the checkout that holds `file` is not without it. */
  async commitOf(task: BoardTask, file?: string): Promise<string | undefined> {
    const { whole } = this.board;
    // A squash of the whole hides its parts.
    if (whole && succeeded(task.status)) this.#whole ??= this.#own(whole);
    const commit = (await this.#own(task)) ?? (succeeded(task.status) ? await this.#whole : undefined);
    return commit && file && (await this.#isElsewhere(file, commit)) ? undefined : commit;
  }

  async #own({ runId, status, commit }: BoardTask): Promise<string | undefined> {
    const { landings, home } = this.works;
    const { ref } = this.board.base;
    const first = storedRun(home, runId ?? '');
    const run = first?.has('spec') ? latestOf(first) : undefined;
    if (!run?.has('outcome') && (run || !succeeded(status))) return undefined;
    const change = run && changeOf(run);
    if (!change) {
      const known = run?.read('outcome')?.status === 'already_done' ? run.spec.base.commit : run ? null : commit;
      for (const [, tip] of known ? await landings.tipsOf(this.folder.spec.source, ref) : []) {
        if (await hasLanded(this.#git, { commit: known as string }, tip).catch(() => false))
          return this.#asOf(known as string, tip);
      }
      return undefined;
    }

    const delivered = run.events.of('delivery.finished').at(-1)?.commit ?? change.commit;
    const tip = await landings.tipWith(run, ref);
    if (tip) return this.#asOf(delivered, tip);
    // A part of one pull request lands on the board's own branch, which is not yet the user's.
    if (this.board.whole && !partsBranchOf(run.spec)) return undefined;
    if ((await this.works.retriesOf(run)).state === 'landed') return delivered;
    const signal = AbortSignal.timeout(ONLINE_MS);
    const found = this.online && (await landedAtOrigin(run, this.env, { signal }).catch(() => undefined));
    return found ? this.#asOf(delivered, found) : undefined;
  }

  /** The work itself if the tip contains it, or else the tip, which holds it rebased or squashed. */
  async #asOf(commit: string, tip: string): Promise<string> {
    return (await this.#git.contains(tip, commit)) ? commit : tip;
  }

  /** Whether git tracks a file in a checkout that has been switched to a branch without the work. */
  async #isElsewhere(file: string, commit: string): Promise<boolean> {
    const { checkout } = this.folder.spec.source;
    if (relative(checkout, file).startsWith('..') || !existsSync(checkout)) return false;
    const git = new Git(checkout, this.env);
    if ((await git.text(['branch', '--show-current'])) === this.board.base.ref) return false;
    const isTracked = await git.holds(['ls-files', '--error-unmatch', '--', file]);
    return isTracked && !(await git.contains('HEAD', commit));
  }
}
