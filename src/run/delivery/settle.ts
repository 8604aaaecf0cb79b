import { GafferError } from '../../domain/errors.js';
import type { Settlement } from '../../domain/run.js';
import type { Spec } from '../../domain/spec.js';
import { type Env, Git } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { forkPoint } from '../../git/repository.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { Draft } from '../admission/admit.js';
import { OpenRun } from '../open-run.js';
import { objectionTo } from '../rounds.js';
import { destinationOf, isMirrored } from './destination.js';
import { gitHubOf, headOf } from './github.js';

/** The old run's timeout may be the very reason why it is unresolved. */
const LEAST_TIMEOUT_MS = 2 * 3_600_000;

const AT_ORIGIN = new RegExp(`^${ORIGIN}/`);

const refused = (message: string) => new GafferError('refused', message);

/** What an `unresolved` run left behind, as the person who settles it sees it. */
export class UnresolvedWork {
  readonly spec: Spec;
  readonly git: Git;
  /** The branch that the work belongs on, here and at origin. */
  readonly #target: string;

  constructor(
    private readonly folder: RunFolder,
    private readonly env: Env,
    private readonly options: { base?: string; signal?: AbortSignal },
  ) {
    const { id, outcome, custody } = folder.view();
    if (outcome?.status !== 'unresolved') {
      throw refused(`Run ${id} is ${outcome?.status ?? 'still going'}. Only an unresolved run needs settling.`);
    }
    if (custody !== 'released') throw refused(`Run ${id} still holds its worktree. Run "gaffer reconcile" first.`);
    this.spec = folder.spec;
    this.git = new Git(this.spec.commonDir, { ...env, GIT_DIR: this.spec.commonDir });
    this.#target = this.#base.replace(AT_ORIGIN, '');
  }

  /** The first settlement stands, as the outcome does. */
  settle(result: Settlement['result']): Promise<Settlement> {
    return this.folder.adopt('settlement', { result, at: new Date().toISOString() });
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
    const pull = await (await gitHubOf(spec, this.env, signal)).pullRequestFrom(headOf(spec));
    if (pull?.state !== 'merged') return false;
    return pull.head === commit || isIn(await remote.fetch(`refs/pull/${pull.number}/head`));
  }

  /** A run with no coder that takes the work through the checks and the merge queue. The person is its reviewer. */
  async draftMerge(): Promise<Omit<Draft, 'server'>> {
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
    const place = isMirrored(this.spec) ? ORIGIN : this.spec.repo;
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
