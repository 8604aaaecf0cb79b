// What an operator may ask, through Temporal, of the runs in an opened repository.

import { refused } from '../domain/errors.js';
import type { LeftWork } from '../domain/merge.js';
import { repoName } from '../domain/repo-name.js';
import type { RawFollowUp, RawMerge } from '../domain/workflow-interface.js';
import type { Env } from '../git/git.js';
import { draftAcceptance } from '../run/admission/accept.js';
import type { NewRun } from '../run/admission/admit.js';
import { admit } from '../run/admission/admit.js';
import { draftChoice } from '../run/admission/choose.js';
import { onBoard } from '../run/admission/rejoin.js';
import { draftRetry } from '../run/admission/retry.js';
import type { Offered } from '../run/landing/draft.js';
import { draftMerges, workOfBoard } from '../run/landing/draft.js';
import { readyWork, verifiedAmong } from '../run/landing/verified.js';
import { storedBoards } from '../store/board-folder.js';
import { shownAs } from '../store/contest.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { newestRuns, storedRun } from '../store/runs.js';
import { askWorker } from '../store/start-requests.js';
import { runsOfTaskId } from '../store/task-lock.js';
import { Works } from '../work/works.js';

/** The run that a retry or a merge asks for. `repo` is as this host has opened it. */
export async function draftFollowUp(asked: RawFollowUp, home: Home, env: Env, server: string): Promise<NewRun> {
  if ('merge' in asked) return draftMerge(asked, home, env, server);
  const old = requireRun(home, asked.repo, asked.retry);
  const { overrides = {}, text, accept, choose, takeExam } = asked;
  if ((accept || choose) && text) throw refused('That starts no coder, so nobody would receive its text.');
  const draft = () => {
    if (accept) return draftAcceptance(old, overrides, env, 'An operator');
    return choose ? draftChoice(old, overrides, env) : draftRetry(old, { ...overrides, text, takeExam }, env);
  };
  return (await onBoard(await draft(), old, env, asked.only)).draft;
}

async function draftMerge({ repo, merge, verified, squash, base }: RawMerge, home: Home, env: Env, server: string) {
  const works = new Works(home, env);
  const passedOver: string[] = [];
  const unnamed = (work: Offered[]) => (verified ? verifiedAmong(works, work, (why) => passedOver.push(why)) : work);
  const offered =
    merge.length > 0 ? [] : await unnamed(await readyWork(works, (spec) => repoName(spec.repo) === repoName(repo)));
  for (const name of merge) {
    const board = boardNamed(home, repo, name);
    offered.push(...(board ? await unnamed(await workOfBoard(works, board)) : [{ run: requireRun(home, repo, name) }]));
  }
  const start = async (draft: NewRun) => {
    const { run } = await admit(home, { ...draft, server }, env);
    await askWorker(run);
    return run;
  };
  const { drafts, left } = await draftMerges(offered, { verified, squash, base }, { works, env, start });
  const [draft, other] = drafts;
  const reasonFor = ({ taskId, message }: LeftWork) => `${taskId} is left. ${message}`;
  if (!draft) throw refused(['There is nothing to merge.', ...passedOver, ...left.map(reasonFor)].join(' '));
  if (other || left.length > 0) throw refused('These runs belong on different branches. Name one as "base".');
  const unfit = draft.mode === 'merge' ? draft.left : [];
  return {
    ...draft,
    warnings: [...passedOver, ...unfit.map(reasonFor)].map((message) => ({ kind: 'work_left', message })),
  };
}

/** Whether this host has the run, task or board of this name. */
export const isKnown = (home: Home, repo: string, name: string): boolean =>
  Boolean(runNamed(home, repo, name) ?? boardNamed(home, repo, name));

/** What is not of the opened repository stays out of reach, whatever its id. */
function runNamed(home: Home, repo: string, name: string): RunFolder | undefined {
  const isOfRepo = (run?: RunFolder) => run?.has('spec') && repoName(run.spec.repo) === repoName(repo) && !run.hasMoved;
  const byWorkflow = () => [...newestRuns(home)].find((run) => isOfRepo(run) && run.spec.workflowId === name);
  return [...runsOfTaskId(home, name), storedRun(home, name)].findLast(isOfRepo) ?? byWorkflow();
}

const boardNamed = (home: Home, repo: string, name: string) =>
  storedBoards(home).find(
    (board) =>
      board.has('spec') &&
      (board.id === name || board.hadWorkflow(name)) &&
      repoName(board.spec.source.repo) === repoName(repo),
  );

function requireRun(home: Home, repo: string, name: string): RunFolder {
  const run = runNamed(home, repo, name);
  if (!run) throw refused(`${repo} has no run or task "${name}" on ${home.host}.`);
  return shownAs(run);
}
