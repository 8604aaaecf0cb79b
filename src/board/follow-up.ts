// What an operator may ask, through Temporal, of the runs in an opened repository.
import { refused } from '../domain/errors.js';
import { repoName } from '../domain/repo-name.js';
import type { RawFollowUp, RawMerge } from '../domain/workflow-interface.js';
import type { Env } from '../git/git.js';
import type { NewRun } from '../run/admission/admit.js';
import { draftMerges } from '../run/admission/merge.js';
import { onBoard } from '../run/admission/rejoin.js';
import { draftRetry } from '../run/admission/retry.js';
import { storedBoards } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { runsOfTaskId } from '../store/task-lock.js';
import { shippedRunsOf } from './shipped.js';

/** The run that a retry or a merge asks for. `repo` is as this host has opened it. */
export async function draftFollowUp(asked: RawFollowUp, home: Home, env: Env): Promise<NewRun> {
  if ('merge' in asked) return draftMerge(asked, home, env);
  const old = requireRun(home, asked.repo, asked.retry);
  return onBoard(await draftRetry(old, { ...asked.overrides, text: asked.text }, env), old, asked.only).draft;
}

async function draftMerge({ repo, merge, squash, base }: RawMerge, home: Home, env: Env): Promise<NewRun> {
  const runs = merge.flatMap((name) => {
    const board = boardNamed(home, repo, name);
    return board ? shippedRunsOf(board) : requireRun(home, repo, name);
  });
  const offered = runs.map((run) => ({ run }));
  const { drafts, left } = await draftMerges(offered, { squash, base }, env);
  const reasons = left.map(({ taskId, message }) => `${taskId} is left. ${message}`);
  const [draft] = drafts;
  if (!draft) throw refused(['There is nothing to merge.', ...reasons].join(' '));
  if (drafts.length > 1) throw refused('These runs belong on different branches. Name one as "base".');
  return { ...draft, warnings: reasons.map((message) => ({ kind: 'work_left', message })) };
}

/** Whether this host has the run, task or board of this name. */
export const isKnown = (home: Home, repo: string, name: string): boolean =>
  Boolean(runNamed(home, repo, name) ?? boardNamed(home, repo, name));

/** What is not of the opened repository stays out of reach, whatever its id. */
function runNamed(home: Home, repo: string, name: string): RunFolder | undefined {
  const isOfRepo = (run?: RunFolder) => run?.has('spec') && repoName(run.spec.repo) === repoName(repo);
  return [...runsOfTaskId(home, name), storedRun(home, name)].findLast(isOfRepo);
}

const boardNamed = (home: Home, repo: string, name: string) =>
  storedBoards(home).find(
    (board) => board.id === name && board.has('spec') && repoName(board.spec.source.repo) === repoName(repo),
  );

function requireRun(home: Home, repo: string, name: string): RunFolder {
  const run = runNamed(home, repo, name);
  if (!run) throw refused(`${repo} has no run or task "${name}" on ${home.host}.`);
  return run;
}
