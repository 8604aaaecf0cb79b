import type { Watch } from '../../domain/watch.js';
import { currentRun, runsOfIssue, type WatchFolder } from '../../store/watch-folder.js';

export function watchView(folder: WatchFolder): Watch {
  const { label, everyMs, jobs, scheduleId, source } = folder.spec;
  const issues = folder.issues().map((record) => ({
    number: Number(record.id),
    state: record.shown?.state ?? null,
    runId: currentRun(folder.home, source, record)?.id ?? null,
    problem: record.trouble?.message ?? record.declined ?? null,
  }));
  const problem = folder.read('trouble')?.message ?? (hasSpentBudget(folder) ? 'Its total budget is spent.' : null);
  return { id: folder.id, label, repo: source.repo, everyMs, jobs, status: folder.status, scheduleId, problem, issues };
}

/** Counted from when the watch was last started. */
export function hasSpentBudget(folder: WatchFolder): boolean {
  const { totalBudgetUsd, source, startedAt } = folder.spec;
  if (totalBudgetUsd === undefined) return false;
  const runs = folder.issues().flatMap((record) => runsOfIssue(folder.home, source, record));
  const costs = runs.filter(({ spec }) => spec.startedAt >= startedAt).map((run) => run.view().usage.costUsd ?? 0);
  return costs.reduce((sum, cost) => sum + cost, 0) >= totalBudgetUsd;
}

/** Whether an issue has a live run, or still says that it has. */
export function hasWorkUnderWay(folder: WatchFolder): boolean {
  const { source } = folder.spec;
  return folder.issues().some((record) => {
    const run = currentRun(folder.home, source, record);
    return run && (!run.has('outcome') || (record.shown?.state === 'working' && !record.trouble));
  });
}
