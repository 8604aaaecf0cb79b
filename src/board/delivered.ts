import { type TaskResult, withoutRun } from '../domain/board.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import type { Source } from '../domain/spec.js';
import { MARKED_FINISHED, type Task } from '../domain/task.js';
import { wording } from '../domain/text.js';
import { readRecord, replaceFile } from '../files/records.js';
import type { Git } from '../git/git.js';
import { hasLanded } from '../git/landed.js';
import { ORIGIN } from '../git/remote.js';
import { wasUndone } from '../git/undone.js';
import { digest, type Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { runsOfTask } from '../store/task-lock.js';

type Delivery = Pick<Run, 'id' | 'base' | 'commit' | 'branch' | 'pullRequest' | 'outcome' | 'settlement'>;

/** Ids repeat from board to board, and a task that was reworded is new work. */
const askOf = ({ id, prompt, done_when }: Task, words = wording(prompt)): string => digest(id, words, done_when);

/** A task's latest delivery is kept apart from its run, which may be on another host or be collected. */
const ledgerOf = (home: Home, { commonDir }: Source, task: Task, words?: string): string =>
  home.path('delivered', `${digest(commonDir, askOf(task, words))}.json`);

export function rememberDelivery(home: Home, source: Source, task: Task, run: Run): Promise<void> {
  const { id, base, commit, branch, pullRequest, outcome, settlement } = run;
  const delivery: Delivery = { id, base, commit, branch, pullRequest, outcome, settlement };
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

/** A person may have landed verified work without settling its run. Work that ended in a question is unfinished. */
export function mayHaveLanded(run: RunFolder): boolean {
  const { status, reason } = run.read('outcome') ?? {};
  if (status === 'unresolved') return reason !== 'needs_input' || run.read('settlement')?.result === 'integrated';
  return status === 'shipped';
}

/** Newest first. */
function deliveriesOf(home: Home, source: Source, task: Task): Delivery[] {
  // 0.2.0 stored a task under its text as typed, stray spaces and all.
  const asTyped = { ...task, id: task.formerId ?? task.id };
  const stored = (task.formerId ? [task, asTyped] : [task])
    .flatMap((task) => runsOfTask(home, { task, commonDir: source.commonDir }))
    .filter(mayHaveLanded)
    .filter(({ spec }) => spec.mode === 'task' && askOf({ ...spec.task, id: task.id }) === askOf(task))
    .map((run): Delivery => run.view());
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
  if (work && (await hasLanded(git, work, base))) {
    const undone = await wasUndone(git, { base: delivery.base.commit, commit: work }, base);
    return undone ? undefined : { place: source.base.ref, commit: null };
  }
  if (settlement?.result === 'discarded') return undefined;
  if (outcome?.status !== 'shipped' && settlement?.result !== 'integrated') return undefined;
  if (deliver === 'pr') return pullRequest && { place: pullRequest.url, commit: null };
  const onBranch = deliver === 'branch' && work && tip && (await git.contains(tip, work));
  // The user may have added commits to the branch since.
  return onBranch ? { place: branch, commit: tip } : undefined;
}
