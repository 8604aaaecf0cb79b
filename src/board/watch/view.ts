import { TOTAL_BUDGET } from '../../domain/budget.js';
import type { Watch } from '../../domain/watch.js';
import type { RunFolder } from '../../store/run-folder.js';
import { currentRun, runsOfIssue, type WatchFolder } from '../../store/watch-folder.js';

export function watchView(folder: WatchFolder): Watch {
  const { label, everyMs, jobs, scheduleId, source } = folder.spec;
  const issues = folder.issues().map((record) => ({
    number: Number(record.id),
    state: record.shown?.state ?? null,
    runId: currentRun(folder.home, source, record)?.id ?? null,
    problem: record.trouble?.message ?? record.declined ?? null,
  }));
  const problem = folder.read('trouble')?.message ?? spentBudget(folder) ?? null;
  return { id: folder.id, label, repo: source.repo, everyMs, jobs, status: folder.status, scheduleId, problem, issues };
}

const DAY_MS = 86_400_000;

/** Why the watch starts nothing. A budget that was chosen counts from the watch's last start, and the default over a day. */
export function spentBudget(folder: WatchFolder): string | undefined {
  const { totalBudgetUsd: chosen, source, startedAt } = folder.spec;
  if (chosen === 'none') return undefined;
  const counts = (run: RunFolder) =>
    chosen ? run.spec.startedAt >= startedAt : !(Date.parse(run.read('outcome')?.at ?? '') < Date.now() - DAY_MS);
  const runs = folder.issues().flatMap((record) => runsOfIssue(folder.home, source, record));
  const cost = runs.filter(counts).reduce((sum, run) => sum + (run.view().usage.costUsd ?? 0), 0);
  if (cost < (chosen ?? TOTAL_BUDGET)) return undefined;
  return chosen
    ? 'Its total budget is spent.'
    : `It has spent $${TOTAL_BUDGET} in 24 hours, and resumes as those pass. For another limit, give --total-budget.`;
}

/** Whether an issue has a live run, or still says that it has. */
export function hasWorkUnderWay(folder: WatchFolder): boolean {
  const { source } = folder.spec;
  return folder.issues().some((record) => {
    const run = currentRun(folder.home, source, record);
    return run && (!run.has('outcome') || (record.shown?.state === 'working' && !record.trouble));
  });
}
