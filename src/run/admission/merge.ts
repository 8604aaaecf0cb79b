import type { Check } from '../../domain/config.js';
import { invalidInput } from '../../domain/errors.js';
import type { Landable, LeftWork } from '../../domain/merge.js';
import type { Source, Spec } from '../../domain/spec.js';
import { plural, short, some } from '../../domain/text.js';
import type { Env, Git } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { gitOf } from '../../git/repository.js';
import { digest } from '../../store/home.js';
import type { RunFolder } from '../../store/run-folder.js';
import { foundationsOf, runsBefore, staleness, targetOf } from '../../store/succession.js';
import { destinationOf } from '../delivery/destination.js';
import { hindranceTo, leftWork } from '../delivery/landable.js';
import type { NewRun } from './admit.js';
import { readSource } from './source.js';

/** A run's own timeout was meant for one task, and halving a batch takes several goes at the checks. */
const LEAST_TIMEOUT_MS = 6 * 3_600_000;

/** A run to land. With `commit`, only if that is still its work. */
export interface Offered {
  run: RunFolder;
  commit?: string;
}

export interface MergeChoices {
  /** One commit for each task. By default, as the configuration and each run's own flags say. */
  squash?: boolean;
  /** The branch to land on. By default, the one that each run started from. */
  base?: string;
}

/** A run without a coder for each target, which lands all that can be landed there, and the work that cannot. */
export async function draftMerges(offered: Offered[], choices: MergeChoices, env: Env) {
  const groups = new Map<string, { spec: Spec; target: string; offered: Offered[] }>();
  for (const each of offered.filter(({ run }) => !isMerged(run, choices))) {
    const { spec } = each.run;
    const target = choices.base ?? targetOf(each.run);
    const key = `${spec.commonDir}\0${target}`;
    const group = groups.get(key) ?? { spec, target, offered: [] };
    groups.set(key, group).get(key)?.offered.push(each);
  }
  const drafts: NewRun[] = [];
  const left: LeftWork[] = [];
  for (const { spec, target, offered } of groups.values()) {
    const git = gitOf(spec, env);
    const tip = await destinationOf({ spec, git }, target).tip();
    if (!tip) throw invalidInput(`${spec.repo} has no branch ${target}. Name the one to land on with --base.`);
    const batch = new Batch(git, target, tip, offered);
    for (const each of offered) await batch.take(each);
    left.push(...batch.left);
    if (batch.taken.size > 0) drafts.push(await draftOf(batch, choices, env));
  }
  return { drafts, left };
}

const isMerged = (run: RunFolder, { base }: MergeChoices): boolean =>
  (base === undefined || base === targetOf(run)) &&
  (run.read('settlement')?.result === 'integrated' ||
    (run.spec.config.deliver === 'merge' && run.read('outcome')?.status === 'shipped'));

/** Decides which of the runs for one target are landed, and puts each after those that it was built on. */
class Batch {
  readonly taken = new Map<RunFolder, Omit<Landable, 'squash'>>();
  readonly left: LeftWork[] = [];
  readonly #waiting: Map<string, Offered>;
  readonly #takenIds = new Set<string>();
  readonly #outdatedBy = staleness();

  constructor(
    private readonly git: Git,
    readonly target: string,
    readonly tip: string,
    offered: Offered[],
  ) {
    this.#waiting = new Map(offered.map((each) => [each.run.id, each]));
  }

  async take({ run, commit: seen }: Offered): Promise<void> {
    if (!this.#waiting.delete(run.id)) return;
    const foundations = foundationsOf(run);
    for (const first of foundations.flatMap(({ id }) => this.#waiting.get(id) ?? [])) await this.take(first);

    const { commit } = run.view();
    const hindrance = hindranceTo(run, this.#outdatedBy) ?? (await this.#changed(run, commit, seen));
    if (hindrance) return this.#leave(run, hindrance.message, hindrance.next);
    const missing = [];
    for (const first of foundations) {
      if (!this.#takenIds.has(first.id) && !(await this.#isOnTarget(first))) missing.push(first);
    }
    if (missing.length > 0) {
      const message = `It builds on ${some(missing.map(({ spec }) => spec.task.id))}, which must land first.`;
      return this.#leave(run, message, ['gaffer', 'merge', ...missing.map(({ id }) => id), run.id]);
    }
    const before = [...foundations, ...runsBefore(run).filter((it) => it.read('settlement')?.result === 'integrated')];
    this.#takenIds.add(run.id);
    this.taken.set(run, {
      runId: run.id,
      taskId: run.spec.task.id,
      commit: commit as string,
      after: foundations.map(({ id }) => id).filter((id) => this.#takenIds.has(id)),
      landedBefore: before.flatMap((it) => it.view().commit ?? []),
    });
  }

  /** Work that is not what was checked, or not what the caller saw. Without `seen`, commits on top merely stay on the branch. */
  async #changed({ id, spec }: RunFolder, commit: string | null, seen?: string) {
    if (seen !== undefined && seen !== commit) {
      const message = `Its work has changed since you saw ${short(seen)}. Look at it again.`;
      return { message, next: ['gaffer', 'diff', id] };
    }
    const [work, tip] = await this.git.resolve(`${commit}^{commit}`, `refs/heads/${spec.branch}`);
    if (!work)
      return { message: 'Its work is no longer in the repository.', next: ['gaffer', 'settle', id, '--discard'] };
    if (!tip || tip === work) return undefined;
    const grew = await this.git.contains(tip, work);
    if (grew && seen === undefined) return undefined;
    const message = `${spec.branch} was ${grew ? 'added to' : 'rewritten'} after it was checked. A retry checks it again.`;
    return { message, next: ['gaffer', 'retry', id] };
  }

  async #isOnTarget(run: RunFolder): Promise<boolean> {
    const [commit] = await this.git.resolve(`${run.view().commit}^{commit}`);
    return !commit || hasLanded(this.git, commit, this.tip);
  }

  #leave(run: RunFolder, message: string, next: string[]): void {
    this.left.push(leftWork(run, message, next));
  }
}

/** The merge runs today's blocking checks of all its runs: a run that was started with --check has its own. */
async function draftOf({ taken, target, tip }: Batch, choices: MergeChoices, env: Env): Promise<NewRun> {
  const sources = new Map<string, Source>();
  const batch: Landable[] = [];
  for (const [{ spec, home }, landable] of taken) {
    const { repo, overrides, configFile: config } = spec;
    const key = digest(repo, overrides, config);
    const request = { ...overrides, mode: 'merge', repo, home, base: target, config, env } as const;
    const source = sources.get(key) ?? (await readSource(request)).source;
    sources.set(key, source);
    batch.push({ ...landable, squash: choices.squash ?? source.config.squash ?? false });
  }
  const configs = [...sources.values()].map(({ config }) => config);
  const source = [...sources.values()][0] as Source;
  const title = `Merge ${batch.length > 3 ? plural(batch.length, 'task') : some(batch.map((it) => it.taskId))} into ${target}`;
  return {
    ...source,
    target,
    base: { ref: target, commit: tip },
    mode: 'merge',
    batch,
    // The id makes the same merge, asked for twice, into one.
    task: { id: `merge-${digest(target, batch).slice(0, 8)}`, title },
    config: {
      ...source.config,
      ...{ reviewers: [], synthesizer: undefined, governance: undefined, on_outcome: undefined },
      checks: distinct(configs.flatMap(({ checks }) => checks).filter(({ severity }) => severity === 'blocking')),
      sandbox: configs.find(({ sandbox }) => sandbox)?.sandbox,
      deliver: 'merge',
      proof: 'off',
      timeout: Math.max(source.config.timeout, LEAST_TIMEOUT_MS),
    },
    warnings: [],
  };
}

/** Each command once, and each under a name of its own. */
function distinct(checks: Check[]): Check[] {
  const unique = checks.filter((check, at) => checks.findIndex(({ command }) => command === check.command) === at);
  const isFirst = (check: Check) => unique.find(({ name }) => name === check.name) === check;
  return unique.map((check, at) => (isFirst(check) ? check : { ...check, name: `${check.name}-${at + 1}` }));
}
