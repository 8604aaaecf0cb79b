import { type TaskResult, withoutRun } from '../../domain/board.js';
import type { Run } from '../../domain/run.js';
import type { Task } from '../../domain/task.js';
import { short } from '../../domain/text.js';
import { readRecord, replaceFile } from '../../files/records.js';
import type { Git } from '../../git/git.js';
import { digest, type Home } from '../../store/home.js';
import { runsOfTask } from '../../store/task-lock.js';
import type { Source } from '../admission/source.js';

type Delivery = Pick<Run, 'id' | 'commit' | 'branch' | 'pullRequest'>;

/** Ids repeat from board to board, and a task that was reworded is new work. */
const askOf = ({ id, prompt, done_when }: Task): string => digest(id, prompt, done_when);

/** A task's latest delivery is kept apart from its run, which may be on another host or be collected. */
const ledgerOf = (home: Home, { commonDir }: Source, task: Task): string =>
  home.path('delivered', `${digest(commonDir, askOf(task))}.json`);

export function rememberDelivery(home: Home, source: Source, task: Task, run: Run): Promise<void> {
  const { id, commit, branch, pullRequest } = run;
  return replaceFile(ledgerOf(home, source, task), JSON.stringify({ id, commit, branch, pullRequest }));
}

/** The result of a task that an earlier run delivered, if its work is still there. */
export async function stillDelivered(
  { home, git, source }: { home: Home; git: Git; source: Source },
  task: Task,
  base: string,
): Promise<TaskResult | undefined> {
  for (const delivery of deliveriesOf(home, source, task)) {
    const where = await whereIs(delivery, git, source, base);
    if (!where) continue;
    const { id: runId, commit } = delivery;
    return { ...withoutRun('already_done', `Delivered by run ${runId}: ${where}.`), runId, commit };
  }
  return undefined;
}

/** Newest first. */
function deliveriesOf(home: Home, source: Source, task: Task): Delivery[] {
  const stored = runsOfTask(home, { task, commonDir: source.commonDir })
    .filter((run) => run.read('outcome')?.status === 'shipped' || run.read('settlement')?.result === 'integrated')
    .filter(({ spec }) => askOf(spec.task) === askOf(task))
    .map((run): Delivery => run.view());
  const remembered = readRecord<Delivery>(ledgerOf(home, source, task));
  if (remembered && !stored.some(({ id }) => id === remembered.id)) stored.push(remembered);
  return stored.sort((a, b) => (a.id < b.id ? 1 : -1));
}

async function whereIs({ commit, branch, pullRequest }: Delivery, git: Git, source: Source, base: string) {
  const { deliver } = source.config;
  const [exists, tip] = await git.resolve(`${commit}^{commit}`, `refs/heads/${branch}`);
  if (commit && exists && (await git.contains(base, commit))) {
    return (await wasReverted(git, commit, base)) ? undefined : `${short(commit)} is on ${source.base.ref}`;
  }
  if (deliver === 'pr') return pullRequest?.url;
  const onBranch = deliver === 'branch' && commit && exists && tip && (await git.contains(tip, commit));
  return onBranch ? `${short(commit)} is on ${branch}` : undefined;
}

/** Whether `git revert` has undone the commit, or the merge that brought it, and was not undone in turn. */
async function wasReverted(git: Git, commit: string, base: string): Promise<boolean> {
  const since = `${commit}..${base}`;
  const reverts = await git.list(['log', '-z', '--reverse', '--grep=^This reverts commit ', '--format=%H %B', since]);
  if (reverts.length === 0) return false;
  const merges = (await git.text(['rev-list', '--merges', '--parents', since])).split('\n');
  const merge = merges.findLast((line) => line.endsWith(` ${commit}`))?.split(' ', 1) ?? [];
  let latest = [commit, ...merge];
  let reverted = false;
  for (const revert of reverts) {
    if (!latest.some((id) => revert.includes(`This reverts commit ${id}`))) continue;
    latest = revert.split(' ', 1);
    reverted = !reverted;
  }
  return reverted;
}
