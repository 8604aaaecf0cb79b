import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { liveRunsOf } from '../board/end.js';
import { messageOf } from '../domain/errors.js';
import type { Collection } from '../domain/upkeep.js';
import { ifPresent, namesIn } from '../files/records.js';
import { removeTree } from '../files/trees.js';
import { OpenRun } from '../run/open-run.js';
import { keptRefs } from '../run/saving.js';
import { BoardFolder, storedBoards } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import { dropSetUps } from '../store/kept-set-ups.js';
import type { RunFolder } from '../store/run-folder.js';
import { newestRuns, removeRun } from '../store/runs.js';
import { deleteIfMerged } from './merged-branch.js';

// A task's lock chain is never shortened: an admission that had counted its links could take the lock a second time.

/** Removes the files of what ended before `cutOff`, in epoch milliseconds. It needs no Temporal. */
export async function collectGarbage(home: Home, cutOff: number, dryRun: boolean): Promise<Collection> {
  const report: Collection = { dryRun, removed: { runs: [], branches: [], boards: [], baselines: 0 }, kept: [] };
  const isOld = (record?: { at: string }) => record !== undefined && Date.parse(record.at) <= cutOff;

  for (const run of newestRuns(home)) {
    try {
      if (isHalfRemoved(run) && !dryRun) await removeRun(run);
      if (!run.has('spec') || !isOld(run.read('outcome'))) continue;
      const reason = reasonToKeep(run);
      if (reason) report.kept.push({ run: run.id, reason });
      else await collectRun(new OpenRun(run), report);
    } catch (error) {
      // Another collection may have come first.
      if (existsSync(run.dir)) report.kept.push({ run: run.id, reason: messageOf(error) });
    }
  }

  for (const board of storedBoards(home)) {
    if (!isOld(board.read('ended')) || liveRunsOf(board).length > 0) continue;
    // With its spec and without its end, it would look like a board that is still to run.
    if (!dryRun) await rm(board.file('spec'), { force: true }).then(() => removeTree(board.dir));
    report.removed.boards.push(board.id);
  }

  // A remembered baseline points at a log in the run that measured it, and is older than that run's outcome.
  for (const file of namesIn(home.path('baselines')).map((name) => home.path('baselines', name))) {
    if (!isOld(ifPresent(() => ({ at: statSync(file).mtime.toISOString() })))) continue;
    if (!dryRun) await rm(file, { force: true });
    report.removed.baselines++;
  }
  if (!dryRun) await dropSetUps(home, cutOff);
  return report;
}

/** A run is marked unreleased from before its folder exists, and its spec is the first thing to be removed. */
const isHalfRemoved = (run: RunFolder): boolean => !existsSync(run.home.path('unreleased', run.id)) && !run.has('spec');

function reasonToKeep(run: RunFolder): string | undefined {
  const { id, custody, outcome, settlement } = run.view();
  if (custody !== 'released') return 'It still holds its worktree or processes. See "gaffer doctor".';
  if (outcome?.status === 'unresolved' && !settlement) return `It is unresolved. Settle it with "gaffer settle ${id}".`;
  const board = run.spec.board && new BoardFolder(run.home, run.spec.board.id);
  if (board?.has('spec') && !board.has('ended')) return `Its board, ${board.id}, is still going.`;
  if (namesIn(run.workDir).length > 0) return `Files were put in ${run.workDir} after it ended.`;
  return undefined;
}

/** The folder goes last, so that a collection which is cut short is finished by the next. */
async function collectRun(run: OpenRun, { dryRun, removed }: Collection): Promise<void> {
  const { id, branch } = run.spec;
  if (await deleteIfMerged(run, dryRun)) removed.branches.push(branch);
  if (!dryRun) {
    // Git still lists these if the repository was out of reach when the run ended.
    await removeTree(run.folder.workDir, run.worktree('coder').linkedDir, run.worktree('check').linkedDir);
    await dropKeptRefs(run);
    await removeRun(run.folder);
  }
  removed.runs.push(id);
}

/** Earlier rounds and what the coder set aside were kept for as long as the run's folder. */
async function dropKeptRefs({ git, spec }: OpenRun): Promise<void> {
  if (!existsSync(spec.commonDir)) return;
  const input = await git.text(['for-each-ref', '--format=delete %(refname)', keptRefs(spec.id)]);
  if (input) await git.run(['update-ref', '--stdin'], { input: `${input}\n` });
}
