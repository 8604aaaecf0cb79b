import type { FailedCheck } from '../../agents/prompts/feedback.js';
import { blocks, type CheckRun, describeResult } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import { clip, plural } from '../../domain/text.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { baselineOf, checkError } from './baseline.js';
import { CheckWorktree, inCheckTurn } from './check-worktree.js';
import { withLog } from './command.js';
import { checkItems, doneWhenCommand } from './done-when.js';
import { withLogEnd } from './log-end.js';
import { remember } from './remembered.js';

/** Runs checks and the task's `done_when` on a commit. Answers with the blocking ones that did not pass. */
export async function checkCommit(
  run: OpenRun,
  round: number,
  commit: string,
  checks: Check[],
): Promise<FailedCheck[]> {
  const results = await checksOn(run, round, commit, checks, (check) => recordCheck(run, round, commit, check));
  const failed = results.filter(blocks);
  const broken = failed.find(({ result, baseline }) => result === 'error' && baseline === 'error');
  if (broken) throw new RunEnded(checkError(run, broken));
  return failed.map(withLog);
}

export function recordCheck(run: OpenRun, round: number, commit: string, check: CheckRun, variant = ''): void {
  run.record(
    { type: 'check.finished', round, commit, check: withLogEnd(run, check) },
    `${round}:${commit}${variant}:${check.name}`,
  );
}

/** The same, with every result, and no event but what `onResult` records. */
export async function checksOn(
  run: OpenRun,
  round: number,
  commit: string,
  checks: Check[],
  onResult?: (check: CheckRun) => void,
  /** Tells a second go at one commit from the first. */
  variant?: string,
): Promise<CheckRun[]> {
  const results: CheckRun[] = [];
  const finished = (check: CheckRun) => {
    run.assertOpen();
    onResult?.(check);
    results.push(check);
  };

  // The task's files, symbols and command make one check, whose command runs only if the others are there.
  const items = await checkItems(run, commit);
  const command = items?.result === 'failed' ? undefined : doneWhenCommand(run);
  const toRun = command ? [...checks, command] : checks;
  if (toRun.length > 0) {
    const worktree = new CheckWorktree(run, round, commit, 'check', variant);
    const failedSetup = await worktree.prepare();
    if (failedSetup) finished(failedSetup);
    else {
      await inCheckTurn(run, async () => {
        for (const check of toRun) finished(await compared(run, worktree, check));
      });
    }
  }
  if (items && !command) finished(items);

  if (!results.some(blocks)) await remember(run, commit, results);
  return results;
}

/** Runs checks on a commit that the proof has put together. Answers with their results, or with a set-up that failed. */
export async function checkCrossing(run: OpenRun, round: number, commit: string, checks: Check[]): Promise<CheckRun[]> {
  const worktree = new CheckWorktree(run, round, commit, 'proof');
  const failedSetup = await worktree.prepare();
  if (failedSetup) return [failedSetup];
  return inCheckTurn(run, async () => {
    const results: CheckRun[] = [];
    for (const check of checks) results.push(await worktree.check(check));
    return results;
  });
}

async function compared(run: OpenRun, worktree: CheckWorktree, check: Check): Promise<CheckRun> {
  const baseline = baselineOf(run, check.name);
  const result = await worktree.check(check, baseline?.result);
  const [before, after] = [baseline?.counts?.passed, result.counts?.passed];
  // Counts that vanish are as telling as counts that fall: the test script may have become `exit 0`.
  if (result.result === 'passed' && (after ?? 0) < (before ?? 0)) {
    const now = after === undefined ? 'no test could be counted' : `${plural(after, 'test')} passed`;
    run.warn({
      kind: 'tests_weakened',
      message: `Check "${check.name}", round ${worktree.round}: ${now}, where ${before} passed on the base.`,
    });
  }
  return result;
}

export const describeFailures = (failed: FailedCheck[]): string =>
  clip(failed.map(({ check }) => `Check "${check.name}" ${describeResult(check)}.`).join(' '), 2000);
