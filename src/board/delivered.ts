import { existsSync } from 'node:fs';
import { type TaskResult, withoutRun } from '../domain/board.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import type { Source } from '../domain/spec.js';
import { MARKED_FINISHED, type Task } from '../domain/task.js';
import { wording } from '../domain/text.js';
import { readRecord, replaceFile } from '../files/records.js';
import type { Env, Git } from '../git/git.js';
import type { Sought } from '../git/landed.js';
import { hasLanded } from '../git/landed.js';
import { ORIGIN } from '../git/remote.js';
import { gitOf } from '../git/repository.js';
import { digest, type Home } from '../store/home.js';
import { runsBefore } from '../store/succession.js';
import { runsOfTask } from '../store/task-lock.js';
import { changeOf } from '../work/change.js';

type Delivery = Pick<Run, 'id' | 'base' | 'commit' | 'branch' | 'pullRequest' | 'outcome' | 'settlement'> & {
  change?: Sought;
  commonDir?: string;
  /** The file that the task came from. */
  file?: string;
};

/** Ids repeat from board to board, and a task that was reworded is new work. */
const askOf = ({ id, prompt, done_when }: Task, words = wording(prompt)): string => digest(id, words, done_when);

/** A task's latest delivery is kept apart from its run, which may be on another host or be collected. */
const ledgerOf = (home: Home, { commonDir }: Source, task: Task, words?: string): string =>
  home.path('delivered', `${digest(commonDir, askOf(task, words))}.json`);

export function rememberDelivery(home: Home, source: Source, task: Task, run: Run): Promise<void> {
  const { id, base, commit, branch, pullRequest, outcome, settlement } = run;
  const delivery: Delivery = {
    id,
    base,
    commit,
    branch,
    pullRequest,
    outcome,
    settlement,
    commonDir: source.commonDir,
    file: task.file,
  };
  return replaceFile(ledgerOf(home, source, task), JSON.stringify(delivery));
}

/** The result of a task that its plan marks finished, or that an earlier run delivered if its work is still there. */
export async function stillDelivered(
  { home, git, source }: { home: Home; git: Git; source: Source },
  task: Task,
  base: string,
  /** Runs older than this one do not count. */
  since = '',
): Promise<TaskResult | undefined> {
  if (task.finished) return withoutRun('already_done', MARKED_FINISHED);
  for (const delivery of deliveriesOf(home, source, task).filter(({ id }) => id >= since)) {
    const found = await locate(delivery, git, source, base);
    if (!found) continue;
    const message = `Delivered by run ${delivery.id}, and still in ${found.place}.`;
    return { ...withoutRun('already_done', message), runId: delivery.id, commit: found.commit };
  }
  return undefined;
}

/**
 * Whether the record of a delivery can spare no task a second run: its plan, its repository or its work is gone.
 * The branches in `gone` count as deleted.
 */
export async function isSpent(record: string, gone: Set<string>, env: Env): Promise<boolean> {
  const { commonDir, file, commit, branch, base, pullRequest } = readRecord<Delivery>(record) ?? {};
  if (!commonDir) return false;
  if (!existsSync(commonDir) || (file && !existsSync(file))) return true;
  if (pullRequest) return false;
  const git = gitOf({ commonDir }, env);
  const [work, own, tip] = await git.resolve(`${commit}^{commit}`, `refs/heads/${branch}`, `refs/heads/${base?.ref}`);
  const hasBranch = own && !gone.has(branch ?? '');
  return !work || (!hasBranch && !!tip && !(await hasLanded(git, { base: base?.commit, commit: work }, tip)));
}

/** Newest first. */
function deliveriesOf(home: Home, source: Source, task: Task): Delivery[] {
  // 0.2.0 stored a task under its text as typed, stray spaces and all.
  const asTyped = { ...task, id: task.formerId ?? task.id };
  const runs = (task.formerId ? [task, asTyped] : [task]).flatMap((task) =>
    runsOfTask(home, { task, commonDir: source.commonDir }),
  );
  // Whoever discards a retry gives up the runs that it continued too.
  const discarded = runs.filter((run) => run.read('settlement')?.result === 'discarded');
  const givenUp = new Map(
    discarded.flatMap((run) => {
      const { settlement } = run.view();
      return runsBefore(run).map(({ id }) => [id, settlement]);
    }),
  );
  const stored = runs
    .filter((run) => run.has('outcome') && changeOf(run))
    .filter(({ spec }) => spec.mode === 'task' && askOf({ ...spec.task, id: task.id }) === askOf(task))
    .map((run): Delivery => ({ ...run.view(), change: changeOf(run) }))
    .map((it) => ({ ...it, settlement: it.settlement ?? givenUp.get(it.id) ?? null }));
  const remembered =
    readRecord<Delivery>(ledgerOf(home, source, task)) ??
    readRecord<Delivery>(ledgerOf(home, source, asTyped, task.prompt));
  if (remembered && !stored.some(({ id }) => id === remembered.id)) stored.push(remembered);
  return stored.sort((a, b) => (a.id < b.id ? 1 : -1));
}

/** Where a delivery is now, and the commit to build on unless the base has its work. */
async function locate(delivery: Delivery, git: Git, source: Source, base: string) {
  const { commit, branch, pullRequest, outcome, settlement } = delivery;
  const { deliver } = source.config;
  const ref = `${isUrl(source.repo) ? `refs/remotes/${ORIGIN}` : 'refs/heads'}/${branch}`;
  const [work, tip] = await git.resolve(`${commit}^{commit}`, ref);
  const isUnfinished = outcome?.status !== 'shipped';
  const change = work && { base: delivery.base.commit, commit: work, isUnfinished, ...delivery.change };
  if (change && (await hasLanded(git, change, base))) return { place: source.base.ref, commit: null };
  // It was there, and has been taken out.
  if (work && (await hasLanded(git, { commit: work }, base))) return undefined;
  if (settlement?.result === 'discarded') return undefined;
  if (outcome?.status !== 'shipped' && settlement?.result !== 'integrated') return undefined;
  if (deliver === 'pr') return pullRequest && { place: pullRequest.url, commit: null };
  const onBranch = deliver === 'branch' && work && tip && (await git.contains(tip, work));
  // The user may have added commits to the branch since.
  return onBranch ? { place: branch, commit: tip } : undefined;
}
