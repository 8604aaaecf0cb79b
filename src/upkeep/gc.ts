import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { isSpent } from '../board/delivered.js';
import { messageOf } from '../domain/errors.js';
import type { Collection } from '../domain/upkeep.js';
import { ifPresent, namesIn } from '../files/records.js';
import { removeTree } from '../files/trees.js';
import { deleteBranch } from '../git/branches.js';
import { hasLanded } from '../git/landed.js';
import { dropCheckpoint } from '../run/failover/lease.js';
import { OpenRun } from '../run/open-run.js';
import { keptRefs } from '../run/workspace.js';
import { storedBoards } from '../store/board-folder.js';
import { shownAs } from '../store/contest.js';
import { dropSetUps } from '../store/kept-set-ups.js';
import { RunFolder } from '../store/run-folder.js';
import { removeRun, runIds } from '../store/runs.js';
import { hasShipped, targetOf } from '../store/succession.js';
import { dropTaskLocks } from '../store/task-lock.js';
import { answersFile } from '../work/landings.js';
import type { Works } from '../work/works.js';
import { Needs } from './needs.js';

/** Removes what ended before `cutOff`, in epoch milliseconds, and that nothing needs. It needs no Temporal. */
export async function collectGarbage(works: Works, cutOff: number, dryRun: boolean): Promise<Collection> {
  const { home } = works;
  const removed: Collection['removed'] = { runs: [], branches: [], boards: [], baselines: 0, caches: 0, records: 0 };
  const report: Collection = { dryRun, removed, kept: [] };
  const isOld = (record?: { at: string }) => record !== undefined && Date.parse(record.at) <= cutOff;
  const needs = await Needs.in(works, isOld);

  // Oldest first, so that a collection which is cut short leaves no run without its retry.
  for (const run of runIds(home).map((id) => new RunFolder(home, id))) {
    try {
      if (isHalfRemoved(run) && !dryRun) await removeRun(run);
      if (!run.has('spec') || !isOld(run.read('outcome'))) continue;
      if (run.contest && run.contest !== run) continue;
      const together = withRivals(run);
      const reason = together.map((each) => needs.reasonToKeep(each)).find(Boolean);
      if (reason) report.kept.push({ run: shownAs(run).id, reason });
      else for (const each of together) await collectRun(works, each, report);
    } catch (error) {
      // Another collection may have come first.
      if (existsSync(run.dir)) report.kept.push({ run: run.id, reason: messageOf(error) });
    }
  }

  for (const board of storedBoards(home)) {
    if (!isOld(board.read('ended')) || needs.boards.has(board.id)) continue;
    // With its spec and without its end, it would look like a board that is still to run.
    if (!dryRun) await rm(board.file('spec'), { force: true }).then(() => removeTree(board.dir));
    removed.boards.push(board.id);
  }

  const sweep = async (folder: string, mayGo: (path: string) => boolean | Promise<boolean>) => {
    let count = 0;
    for (const path of namesIn(home.path(folder)).map((name) => home.path(folder, name))) {
      if (!isOld(ifPresent(() => ({ at: statSync(path).mtime.toISOString() }))) || !(await mayGo(path))) continue;
      if (!dryRun) await removeTree(path);
      count++;
    }
    return count;
  };
  // A remembered baseline points at a log in the run that measured it, and is older than that run's outcome.
  removed.baselines = await sweep('baselines', () => true);
  removed.caches = await sweep('caches', (path) => !needs.caches.has(basename(path)));
  const branches = new Set(removed.branches);
  removed.records = await sweep('delivered', (path) => isSpent(path, branches, works.env));
  removed.records += await dropTaskLocks(home, new Set(removed.runs), dryRun);
  if (!dryRun) await Promise.all([dropSetUps(home, cutOff), rm(answersFile(home), { force: true })]);
  return report;
}

/** A contest goes as one, and its chosen run last: any other that was left alone would look like work that waits. */
function withRivals(run: RunFolder): RunFolder[] {
  const chosen = shownAs(run);
  return [...new Set([...run.rivals.filter((rival) => rival !== chosen), run, chosen])];
}

/** A run is marked unreleased from before its folder exists, and its spec is the first thing to be removed. */
const isHalfRemoved = (run: RunFolder): boolean => !existsSync(run.home.path('unreleased', run.id)) && !run.has('spec');

/** The folder goes last, so that a collection which is cut short is finished by the next. */
async function collectRun(works: Works, folder: RunFolder, { dryRun, removed }: Collection): Promise<void> {
  const run = new OpenRun(folder);
  const { git, spec } = run;
  const hasRepository = existsSync(spec.commonDir);
  if (hasRepository && spec.mode === 'task') {
    const result = await deleteBranch(git, spec.branch, (tip) => isSpare(works, run, tip), dryRun).catch(() => {});
    if (result === 'deleted') removed.branches.push(spec.branch);
  }
  if (!dryRun) {
    // The workflow of a run that ships removes its checkpoint, unless it was cut short.
    const mayHaveCheckpoint = !folder.hasMoved && (!hasShipped(folder) || folder.has('published'));
    if (hasRepository && mayHaveCheckpoint) await dropCheckpoint(run);
    // Git still lists these if the repository was out of reach when the run ended.
    await removeTree(folder.workDir, run.worktree('coder').linkedDir, run.worktree('check').linkedDir);
    const input = hasRepository && (await git.text(['for-each-ref', '--format=delete %(refname)', keptRefs(spec.id)]));
    if (input) await git.run(['update-ref', '--stdin'], { input: `${input}\n` });
    await removeRun(folder);
  }
  removed.runs.push(spec.id);
}

/** Whether a run's branch holds nothing but work that has landed, or that a person has given up. */
async function isSpare(works: Works, { git, spec, folder }: OpenRun, tip: string): Promise<boolean> {
  // A base that is another run's branch may be the next to go.
  if (spec.base.ref.startsWith('gaffer/')) return false;
  const { state, run: latest } = await works.retriesOf(folder);
  const isAsLeft = tip === (folder.view().commit ?? spec.start);
  const hasLost = folder.contest !== undefined && state === 'landed';
  if (isAsLeft && (state === 'discarded' || hasLost)) return true;
  if (state === 'landed' && latest.commit && (await git.contains(latest.commit, tip))) return true;
  const [target] = await git.resolve(`refs/heads/${targetOf(folder)}`);
  return target !== undefined && hasLanded(git, { commit: tip, isUnfinished: true }, target);
}
