import { existsSync, lstatSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { some } from '../../domain/text.js';
import { moveTree, removeTree } from '../../files/trees.js';
import { stillConflicted } from '../../git/conflicts.js';
import { unsavedSubmodules } from '../../git/submodules.js';
import { unmark } from '../../store/runs.js';
import { Slot } from '../../store/slots.js';
import { stagingFolder } from '../checks/reuse.js';
import type { OpenRun } from '../open-run.js';
import { objectionTo } from '../rounds.js';
import { saveRound } from '../saving.js';
import { lastRoundWorked } from '../takeover.js';
import { writeReports } from './reports.js';

/** Commits what a coder or a person left when the run ended under it. */
export async function saveLastRound(run: OpenRun): Promise<void> {
  const round = lastRoundWorked(run);
  // What an interrupted release has left of a worktree is not the coder's work.
  if (!round || run.stored('releasing')) return;
  const worktree = run.worktree('coder');
  if (!existsSync(run.spec.commonDir)) {
    // The worktree is all that is left of the work. Once that has gone too, there is nothing to keep.
    if (worktree.exists) throw new Error(`the repository, ${run.spec.repo}, no longer exists.`);
    return;
  }
  const { commit, left } = await saveRound(run, round);
  await warnOfMarkers(run, round, commit);
  if (!worktree.exists) return;
  await keepLeftOut(run, [...(left?.refused ?? []), ...(left?.excess ?? [])]);
  if (!existsSync(join(worktree.dir, '.gitmodules'))) return;
  const submodules = await worktree.withScratchIndex((git) =>
    git.run(['read-tree', commit]).then(() => unsavedSubmodules(git)),
  );
  if (submodules.length > 0) throw new Error(`a branch cannot hold the changes inside ${submodules.join(', ')}.`);
}

/** A round that was cut short in a merge is saved as it stands. Of any other, its objection has told. */
async function warnOfMarkers(run: OpenRun, round: number, commit: string): Promise<void> {
  const asked = objectionTo(run, round) ? [] : (objectionTo(run, round - 1)?.conflicts ?? []);
  const marked = await stillConflicted(run.git, commit, asked);
  if (marked.length === 0) return;
  const message = `Round ${round} ended in a merge, so the branch holds conflict markers in ${some(marked)}.`;
  run.warn({ kind: 'merge_unfinished', message });
}

/** What no commit could hold goes to the run's folder, before the worktree is removed. */
async function keepLeftOut(run: OpenRun, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const [from, to] = [run.worktree('coder').dir, run.folder.path('left-out')];
  const message = `These are not on the branch, as they are too large, came from copy or set-up, or git cannot take them: ${some(paths, 20)}. They are kept in ${to}`;
  run.warn({ kind: 'files_left_out', message });
  const present = paths
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => lstatSync(join(from, path), { throwIfNoEntry: false }));
  for (const path of present) {
    await mkdir(dirname(join(to, path)), { recursive: true });
    // A move between disks that was cut short has left a part there.
    await removeTree(join(to, path));
    await moveTree(join(from, path), join(to, path));
  }
}

/** Gives up all that the run holds. Its task's lock goes with the `released` record. */
export async function release(run: OpenRun): Promise<void> {
  const { folder } = run;
  if (folder.custody === 'released') return;
  await run.once('releasing', () => true);
  if (!(await run.succeeds('cleanup_failed', 'The worktrees could not be removed', () => removeWorktrees(run)))) {
    return retain(run);
  }
  for (const pool of ['runs', 'coders', 'checks'] as const) await new Slot(folder, pool).release();
  // The environment goes after the reports, and without it they could not be redacted again.
  if (folder.has('env')) await writeReports(run, 'released');
  await rm(folder.file('env'), { force: true });
  await folder.keepFirst('released', { at: new Date().toISOString() });
  await unmark(folder);
}

/** Keeps the worktrees and the task's lock until reconciliation can finish the ending. */
export async function retain(run: OpenRun): Promise<void> {
  if (run.folder.custody === 'released') return;
  // Keeping these would hold up every other run on the host for as long as this one is retained.
  for (const pool of ['coders', 'checks'] as const) await new Slot(run.folder, pool).release();
  await writeReports(run, 'retained');
  await run.folder.keepFirst('retained', { at: new Date().toISOString() });
}

async function removeWorktrees(run: OpenRun): Promise<void> {
  const { branch, base, commonDir } = run.spec;
  const [coder, check] = [run.worktree('coder'), run.worktree('check')];
  // Side by side, since in a large repository each takes a good part of the run's own time.
  await Promise.all([coder.remove(), check.remove()]);
  await removeTree(run.folder.workDir, dirname(coder.index), stagingFolder(run));
  const began = run.events.has('phase.started', 'coding:1');
  if (began && run.events.of('commit.created').length === 0 && existsSync(commonDir)) {
    // Deleted only while it still points at the base.
    await run.git.run(['update-ref', '-d', `refs/heads/${branch}`, base.commit], { answers: [1, 128] });
  }
}
