import { existsSync } from 'node:fs';
import { GafferError } from '../domain/errors.js';
import { reopen, saveWork } from '../git/save.js';
import { findSupplied, NOTHING_SUPPLIED } from '../git/snapshot.js';
import { copyInto, setUp, setupFailed } from './checks/supply.js';
import { type OpenRun, RunEnded } from './open-run.js';
import { candidateOf, keepCandidate, objectionTo } from './rounds.js';
import type { Candidate } from './steps.js';

/** The commit at which a round's coder begins. */
export const startOf = (run: OpenRun, round: number): string => candidateOf(run, round - 1)?.commit ?? run.spec.start;

/** Makes the coder's worktree ready for a round. */
export async function openWorkspace(run: OpenRun, round: number): Promise<void> {
  if (round === 1) await createWorkspace(run);
  const merge = objectionTo(run, round - 1)?.merge;
  if (round === 1 && !merge) return;
  await run.guardedOnce(`${round}.reopened`, () => reopen(run.worktree('coder'), run.spec.branch, merge));
}

async function createWorkspace(run: OpenRun): Promise<void> {
  const { branch, start } = run.spec;
  const worktree = run.worktree('coder');
  await run.guardedOnce('workspace', async () => {
    await worktree.createOn(branch, start);
    await copyInto(run, worktree);
  });
  if (!run.config.setup && run.config.copy.length === 0) return;
  await run.once('supplied', async () => {
    const failed = await setUp(run, worktree, { variant: 'coder', round: 1, commit: start });
    // Earlier work may have broken the set-up, and then mending it is this coder's job.
    if (failed && start === run.spec.base.commit) throw new RunEnded(setupFailed(failed));
    return run.guarded(() => findSupplied(worktree));
  });
}

export function assertWorkspaceExists(run: OpenRun): void {
  const { exists, dir } = run.worktree('coder');
  if (!exists)
    throw new GafferError('git_failed', `The coder's worktree, ${dir}, was deleted while the run needed it.`);
}

/** Commits what a round's coder left. The caller holds the run's lock, and has proved the coder gone. */
export function saveRound(run: OpenRun, round: number): Promise<Candidate> {
  const { task, branch, start } = run.spec;
  return keepCandidate(run, round, async () => {
    const since = startOf(run, round);
    const worktree = run.worktree('coder');
    // What the coder committed on the branch outlives its worktree.
    if (!worktree.exists) return (await run.git.resolve(`refs/heads/${branch}`))[0] ?? start;
    if (!existsSync(worktree.commonDir)) {
      throw new GafferError('git_failed', `The repository, ${worktree.commonDir}, was moved or deleted.`);
    }
    return saveWork(worktree, {
      branch,
      since,
      supplied: run.stored('supplied') ?? NOTHING_SUPPLIED,
      message: commitMessage(run, round > 1 ? `${task.title} (round ${round})` : task.title),
      warn: run.warn,
    });
  });
}

export function commitMessage({ spec }: OpenRun, subject: string): string {
  const line = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ');
  return `${line(subject)}\n\nGaffer-Task: ${line(spec.task.id)}\nGaffer-Run: ${spec.id}\n`;
}
