import { type GafferError, messageOf, refused } from '../../domain/errors.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Spec } from '../../domain/spec.js';
import type { Env, Git } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { gitOf } from '../../git/repository.js';
import type { RunFolder } from '../../store/run-folder.js';
import { destinationOf } from './destination.js';
import { pullRequestOf } from './forge.js';

const AT_ORIGIN = new RegExp(`^${ORIGIN}/`);

export interface SettleOptions {
  /** What to do with work that has not landed. By default, nothing. */
  action?: 'discard';
  /** The branch that the work belongs on. By default, the one that the run started from. */
  base?: string;
  signal?: AbortSignal;
}

interface Settling extends SettleOptions {
  notice(message: string): void;
}

/** Settles an `unresolved` run whose work has landed. Other work is merged, or any run's discarded, on request. */
export async function settleRun(folder: RunFolder, env: Env, settling: Settling): Promise<void> {
  const { action, signal } = settling;
  const work = new UnresolvedWork(folder, env, settling);
  const landed = await work.hasLanded().catch((error) => {
    // A repository or a remote that is gone must not keep a run unresolved for ever.
    if (!action || signal?.aborted) throw error;
    settling.notice(`Could not look whether the work has landed: ${messageOf(error)}`);
  });
  if (!landed && !action) return;
  const result = landed ? 'integrated' : 'discarded';
  await folder.keepFirst('settlement', { result, at: new Date().toISOString() });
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
}
