import { codeOf, type GafferError, messageOf, refused } from '../../domain/errors.js';
import { isUrl } from '../../domain/repo-name.js';
import type { EndedRun } from '../../domain/run.js';
import type { Spec } from '../../domain/spec.js';
import type { Env, Git } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { forkPoint, gitOf } from '../../git/repository.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { NewRun } from '../admission/admit.js';
import { OpenRun } from '../open-run.js';
import { objectionTo } from '../rounds.js';
import { destinationOf } from './destination.js';
import { headOf, pullRequestOf } from './forge.js';

/** The old run's timeout may be the very reason why it is unresolved. */
const LEAST_TIMEOUT_MS = 2 * 3_600_000;

const AT_ORIGIN = new RegExp(`^${ORIGIN}/`);

export interface SettleOptions {
  /** What to do with work that has not landed. By default, nothing. */
  action?: 'merge' | 'discard';
  /** The branch that the work belongs on. By default, the one that the run started from. */
  base?: string;
  signal?: AbortSignal;
}

interface Settling extends SettleOptions {
  notice(message: string): void;
  /** Admits a run and starts its workflow. */
  start(draft: NewRun): Promise<{ folder: RunFolder; result(options: SettleOptions): Promise<EndedRun> }>;
}

/** Settles an `unresolved` run whose work has landed. Other work is merged, or any run's discarded, on request. */
export async function settleRun(folder: RunFolder, env: Env, settling: Settling): Promise<void> {
  const { action, signal } = settling;
  const work = new UnresolvedWork(folder, env, settling);
  const landed = await work.hasLanded().catch((error) => {
    // A repository or a remote that is gone must not keep a run unresolved for ever.
    if (!action || signal?.aborted || (action === 'merge' && codeOf(error) === 'refused')) throw error;
    settling.notice(`Could not look whether the work has landed: ${messageOf(error)}`);
  });
  if (!landed && !action) return;
  if (!landed && action === 'merge') await merge(await work.draftMerge(), settling);
  const result = landed || action === 'merge' ? 'integrated' : 'discarded';
  await folder.keepFirst('settlement', { result, at: new Date().toISOString() });
}

async function merge(draft: NewRun, { start, notice, signal }: Settling): Promise<void> {
  const merging = await start(draft);
  notice(`Checking the work and merging it into ${draft.target}, as run ${merging.folder.id}.`);
  const { id, outcome } = await merging.result({ signal });
  if (outcome.status === 'shipped') return;
  // One failed attempt must not leave two runs to settle, so the merge's own run is settled here.
  if (outcome.status === 'unresolved')
    await merging.folder.keepFirst('settlement', { result: 'discarded', at: outcome.at });
  throw refused(`Nothing was merged. ${outcome.message}\nSee: gaffer show ${id}`);
}

/** What an `unresolved` run left behind, as the person who settles it sees it. */
class UnresolvedWork {
  readonly spec: Spec;
  readonly git: Git;
  /** The branch that the work belongs on, here and at origin. */
  readonly #target: string;

  constructor(
    private readonly folder: RunFolder,
    private readonly env: Env,
    private readonly options: SettleOptions,
  ) {
    const { id, outcome, custody } = folder.view();
    if (!outcome) throw refused(`Run ${id} is still going. To give it up, stop it first: gaffer stop ${id}`);
    if (outcome.status !== 'unresolved' && options.action !== 'discard') {
      throw refused(`Run ${id} is ${outcome.status}. Only an unresolved run needs settling, but --discard takes any.`);
    }
    if (custody !== 'released') throw refused(`Run ${id} still holds its worktree. Run "gaffer reconcile" first.`);
    this.spec = folder.spec;
    this.git = gitOf(this.spec, env);
    this.#target = this.#base.replace(AT_ORIGIN, '');
  }

  /** Looks at the target, then at the pull request and origin's target where the work came from or went there. */
  async hasLanded(): Promise<boolean> {
    const { spec, git } = this;
    const { signal } = this.options;
    const commit = await this.#commit();
    if (!commit) return false;
    const isIn = async (tip?: string) => tip !== undefined && hasLanded(git, commit, tip);
    const [own, [tracked]] = await Promise.all([this.#tip(), git.resolve(`refs/remotes/${this.#base}`)]);
    if (!own && !tracked && spec.config.deliver !== 'pr') throw this.#noTarget();
    if ((await isIn(own)) || (await isIn(tracked))) return true;
    if (spec.config.deliver !== 'pr' && !AT_ORIGIN.test(this.#base)) return false;

    const remote = new Remote(git, { signal });
    if (await isIn(await remote.tipOf(this.#target))) return true;
    if (spec.config.deliver !== 'pr') return false;
    const pull = await pullRequestOf(spec, this.env, signal);
    if (pull?.state !== 'merged') return false;
    return pull.head === commit || isIn(await remote.fetch(pull.ref));
  }

  /** A run with no coder that takes the work through the checks and the merge queue. The person is its reviewer. */
  async draftMerge(): Promise<NewRun> {
    const { id, repo, checkout, commonDir, editable, task, config, overrides } = this.spec;
    const target = this.#target;
    const [commit, tip] = await Promise.all([this.#commit(), this.#tip()]);
    if (!commit) throw refused(`Run ${id} has no work to merge.`);
    if (!tip) throw this.#noTarget();
    const fork = await forkPoint(this, { ref: target, commit: tip }, { ref: this.spec.branch, commit });
    return {
      ...{ repo, checkout, commonDir, editable, overrides, target },
      mode: 'review',
      // An id of its own keeps the task's latest run what it was, and makes two merges at once into one.
      task: { ...task, id: `settle-${id}` },
      base: { ref: target, commit: fork },
      start: commit,
      config: {
        ...config,
        ...{ reviewers: [], fallbacks: [], supervisor: undefined, governance: undefined, on_outcome: undefined },
        deliver: 'merge',
        rounds: 1,
        timeout: Math.max(config.timeout, LEAST_TIMEOUT_MS),
      },
      retry: { of: id, guidance: [], objection: this.#lastConflict(), publishAs: headOf(this.spec) },
      preflight: false,
      warnings: [],
    };
  }

  get #base(): string {
    return this.options.base ?? this.spec.target ?? this.spec.base.ref;
  }

  #noTarget(): GafferError {
    const place = isUrl(this.spec.repo) ? ORIGIN : this.spec.repo;
    return refused(`${place} has no branch ${this.#target}. Name the one that the work belongs on with --base.`);
  }

  #tip(): Promise<string | undefined> {
    return destinationOf(this, this.#target, { signal: this.options.signal }).tip();
  }

  /** The run's branch as it is now, since the person may have mended it. Undefined if the run changed nothing. */
  async #commit(): Promise<string | undefined> {
    const { commit } = this.folder.view();
    if (!commit) return undefined;
    const [tip, saved] = await this.git.resolve(`refs/heads/${this.spec.branch}`, commit);
    return tip ?? saved;
  }

  /** The run may have ended with conflict markers on its branch, which no check need notice. */
  #lastConflict() {
    const run = new OpenRun(this.folder);
    const objection = objectionTo(run, this.folder.view().round - 1);
    return objection && { ...objection, merge: undefined };
  }
}
