import { type Check, type Overrides, overridden } from '../../domain/config.js';
import { invalidInput } from '../../domain/errors.js';
import { Memo } from '../../domain/memo.js';
import type { Landable, LeftWork } from '../../domain/merge.js';
import type { Source } from '../../domain/spec.js';
import { startsFinished } from '../../domain/spec.js';
import { plural, short, some } from '../../domain/text.js';
import { isVerifiedWork, type Work } from '../../domain/work.js';
import type { Env } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { ORIGIN } from '../../git/remote.js';
import { gitOf } from '../../git/repository.js';
import type { BoardFolder } from '../../store/board-folder.js';
import { faceOf } from '../../store/contest.js';
import { digest } from '../../store/home.js';
import type { RunFolder } from '../../store/run-folder.js';
import { storedRun } from '../../store/runs.js';
import { foundationsOf, hasShipped, latestOf, lineOf, targetOf } from '../../store/succession.js';
import { changeOf } from '../../work/change.js';
import type { Works } from '../../work/works.js';
import type { NewRun } from '../admission/admit.js';
import { draftEvidence } from '../admission/retry.js';
import { readSource } from '../admission/source.js';
import { destinationOf } from '../delivery/destination.js';
import { OpenRun } from '../open-run.js';
import { hasEvidence } from './evidence.js';
import type { Unmerged } from './left.js';
import { leftWork } from './left.js';
import { missingNeeds } from './stack.js';

/** A run's own timeout was meant for one task, and halving a batch takes several goes at the checks. */
const LEAST_TIMEOUT_MS = 6 * 3_600_000;

/** A run to land. With `commit`, only if that is still its work. */
export interface Offered {
  run: RunFolder;
  commit?: string;
}

export interface MergeChoices {
  /** Leave what is not verified as it stands. */
  verified?: boolean;
  sandbox?: boolean;
  /** One commit for each task. By default, as the configuration and each run's own flags say. */
  squash?: boolean;
  /** The branch to land on. By default, the one that each run started from. */
  base?: string;
}

export interface Merging {
  works: Works;
  env: Env;
  /** Admits a run that gathers missing evidence, and starts it. */
  start(draft: NewRun): Promise<RunFolder>;
}

/** The work of a board that a merge takes, in the board's order. */
export async function workOfBoard(works: Works, board: BoardFolder): Promise<Offered[]> {
  const { tasks } = await works.showBoard(board.view());
  return tasks.flatMap(({ runId, state, next }) => {
    const run = storedRun(board.home, runId ?? '');
    const latest = run?.has('spec') ? latestOf(run) : undefined;
    const isOffered = latest && (hasShipped(latest) || next?.[1] === 'merge') && state !== 'discarded';
    return isOffered ? { run: latest } : [];
  });
}

/** A run for each target, which lands all that can be landed there; the work that cannot; and what is there already. */
export async function draftMerges(offered: Offered[], choices: MergeChoices, merging: Merging) {
  const groups = new Memo<Offered[]>();
  const branchOf = (run: RunFolder) => choices.base ?? targetOf(run).replace(new RegExp(`^${ORIGIN}/`), '');
  for (const each of offered) groups.of(`${each.run.spec.commonDir}\0${branchOf(each.run)}`, () => []).push(each);

  const found = { drafts: [] as NewRun[], left: [] as LeftWork[], landed: [] as string[] };
  for (const group of groups.values()) {
    const { run } = group[0] as Offered;
    const batch = new Batch(merging, choices, branchOf(run), group);
    const tip = await destinationOf({ spec: run.spec, git: gitOf(run.spec, merging.env) }, batch.target).tip();
    for (const each of group) await batch.take(each, tip);
    const left = await leftWork(merging.works, batch.left, choices.base ? ['--base', choices.base] : []);
    found.landed.push(...batch.landed);
    if (!tip || batch.taken.size === 0) found.left.push(...left);
    else found.drafts.push(await draftOf(batch, { tip, left, ...choices }, merging.env));
  }
  return found;
}

/** Decides which of the runs for one target are landed, and puts each after those that it was built on. */
class Batch {
  /** By the commit that is to land. */
  readonly taken = new Map<string, RunFolder>();
  readonly left: Unmerged[] = [];
  readonly landed: string[] = [];
  readonly #waiting: Map<string, Offered>;

  constructor(
    private readonly merging: Merging,
    private readonly choices: MergeChoices,
    readonly target: string,
    offered: Offered[],
  ) {
    this.#waiting = new Map(offered.map((each) => [lineOf(each.run.spec), each]));
  }

  async take({ run: named, commit: seen }: Offered, tip?: string): Promise<unknown> {
    if (!this.#waiting.delete(lineOf(named.spec))) return;
    const leave = (message: string, next?: string[]) => this.left.push({ run: named, message, next });
    if (named.spec.mode !== 'task') return leave('It has no work of its own.', ['gaffer', 'show', named.id]);
    for (const { spec } of foundationsOf(named)) {
      const need = this.#waiting.get(lineOf(spec));
      if (need) await this.take(need, tip);
    }

    const run = latestOf(named);
    const owner = new OpenRun(run);
    const work = await this.merging.works.retriesOf(run);
    const change = changeOf(run);
    // A run that only gathers evidence for the same commit stands for the one that was named.
    const gathers = startsFinished(run.spec) && run.spec.start === (change?.commit ?? run.spec.start);
    const isSame = gathers && run.spec.start === changeOf(named)?.commit;
    if (run !== named && !isSame) {
      const hasLost = faceOf(named).id !== named.id;
      return leave(
        hasLost
          ? `Run ${run.id} was chosen for its task. To take this rival: gaffer choose ${named.id}`
          : `It has been retried since, as run ${run.id}.`,
      );
    }
    const isThere = change && tip && (await hasLanded(owner.git, change, tip).catch(() => false));
    if (isThere || (work.state === 'landed' && this.target === targetOf(run)))
      return this.landed.push(run.spec.task.id);
    const hindrance = hindranceTo(work, isSame);
    if (hindrance) return leave(hindrance);
    if (this.choices.verified && !isVerifiedWork(work.run))
      return leave('It is not verified.', ['gaffer', 'diff', run.id]);
    if (!tip) throw invalidInput(`${run.spec.repo} has no branch ${this.target}. Name the one to land on with --base.`);
    const missing = await missingNeeds(owner, tip, new Set(this.taken.keys()));
    if (missing.length > 0)
      return leave(`It builds on ${some(missing.map(({ spec }) => spec.task.id))}, which must land first.`);
    if (work.state === 'running') return this.taken.set(run.spec.start, run);

    const [saved, onBranch = saved] = await owner.git.resolve(
      `${change?.commit}^{commit}`,
      `refs/heads/${run.spec.branch}`,
    );
    if (!change && work.state === 'question') return leave('It has made no change, and waits for your answer.');
    if (!onBranch || !change) {
      return leave(change ? 'Its work is no longer in the repository.' : 'It has made no change.', [
        'gaffer',
        'settle',
        run.id,
        '--discard',
      ]);
    }
    if (seen !== undefined && (seen !== saved || seen !== onBranch)) {
      const message = `Its work has changed since you saw ${short(seen)}. A retry checks what is on ${run.spec.branch} now.`;
      return leave(message, ['gaffer', seen === saved ? 'retry' : 'diff', run.id]);
    }
    // Commits on top of shipped work merely stay on its branch.
    const isIntact = saved && (onBranch === saved || (hasShipped(run) && (await owner.git.contains(onBranch, saved))));
    if (isIntact && hasEvidence(owner)) return this.taken.set(saved, run);
    if (this.choices.verified)
      return leave(`${run.spec.branch} no longer holds what was verified.`, ['gaffer', 'retry', run.id]);
    const { sandbox } = this.choices;
    const gathering = await this.merging.start(await draftEvidence(run, { sandbox }, this.merging.env));
    return this.taken.set(gathering.spec.start, gathering);
  }
}

function hindranceTo({ run, state, note }: Work, isGathering: boolean): string | undefined {
  const status = run.outcome?.status;
  if (state === 'running') return isGathering ? undefined : 'It is still running.';
  if (state === 'discarded') return 'It was discarded.';
  if (state === 'stale') return note;
  if (status !== 'shipped' && status !== 'unresolved') return `It is ${status}: ${run.outcome?.message}`;
  return status === 'shipped' && run.pullRequest
    ? `It lands through its pull request, ${run.pullRequest.url}.`
    : undefined;
}

/** The merge runs the repository's blocking checks of today, and those that its runs were given with --check. */
async function draftOf(
  { taken, target }: Batch,
  { tip, left, squash, sandbox }: MergeChoices & { tip: string; left: LeftWork[] },
  env: Env,
): Promise<NewRun> {
  const sources = new Memo<Promise<Source>>();
  const read = ({ spec: { repo, configFile: config }, home }: RunFolder, overrides: Overrides) =>
    sources.of(digest(repo, overrides, config), async () => {
      return (await readSource({ ...overrides, mode: 'merge', repo, home, base: target, config, env })).source;
    });
  const batch: Landable[] = [];
  for (const [commit, run] of taken) {
    const { task } = run.spec;
    const overrides = overridden(run.spec.overrides, { sandbox });
    await read(run, { ...overrides, checks: undefined });
    const { config } = await read(run, overrides);
    batch.push({ runId: run.id, taskId: task.id, commit, squash: squash ?? config.squash ?? false });
  }
  const [source, ...others] = (await Promise.all(sources.values())) as [Source, ...Source[]];
  const configs = [source, ...others].map(({ config }) => config);
  const title = `Merge ${batch.length > 3 ? plural(batch.length, 'task') : some(batch.map((it) => it.taskId))} into ${target}`;
  return {
    ...source,
    mode: 'merge',
    // The id makes the same merge, asked for twice, into one.
    task: { id: `merge-${digest(target, batch).slice(0, 8)}`, title },
    batch,
    left,
    target,
    base: { ref: target, commit: tip },
    config: {
      ...source.config,
      on_outcome: undefined,
      checks: distinct(configs.flatMap(({ checks }) => checks).filter(({ severity }) => severity === 'blocking')),
      sandbox: configs.find(({ sandbox }) => sandbox)?.sandbox,
      deliver: 'merge',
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
