// A person vouches for what had a run rejected, and the same commit goes on from there.
import { userInfo } from 'node:os';
import type { Overrides } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import type { Accepted } from '../../domain/spec.js';
import { short, some } from '../../domain/text.js';
import type { Env } from '../../git/git.js';
import type { RunFolder } from '../../store/run-folder.js';
import { latestOf } from '../../store/succession.js';
import { outsidePaths, protectedPaths } from '../bounds.js';
import { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { lossesIn } from '../proof/verdict.js';
import { objectionTo } from '../rounds.js';
import type { NewRun } from './admit.js';
import { draftWithoutCoder } from './retry.js';

/** It covers the tests and the paths that the person could see, and none that a later coder adds to them. */
export async function draftAcceptance(folder: RunFolder, flags: Overrides, env: Env, by?: string): Promise<NewRun> {
  const latest = latestOf(folder);
  if (latest.id !== folder.id)
    throw refused(`The task was retried since. Look at that first: gaffer show ${latest.id}`);
  const old = new OpenRun(folder);
  const { tests = [], paths = [] } = whatWasRejected(old);
  const draft = await draftWithoutCoder(folder, flags, env);
  const { commit } = folder.view();
  if (draft.start !== commit) {
    throw refused(
      `${old.spec.branch} has moved on from ${short(commit ?? '')}. To have it checked: gaffer retry ${folder.id}`,
    );
  }
  const earlier = draft.retry.accepted;
  const accepted: Accepted = {
    by: by ?? ((await old.git.with(env).text(['config', 'user.name'], { answers: [1] })) || userInfo().username),
    tests: [...(earlier?.tests ?? []), ...tests],
    paths: [...(earlier?.paths ?? []), ...paths],
  };
  return { ...draft, retry: { ...draft.retry, objection: undefined, accepted } };
}

function whatWasRejected(run: OpenRun): Partial<Accepted> {
  const { id, mode, round, outcome, settlement } = run.folder.view();
  if (settlement?.result === 'discarded') throw refused(`The work of run ${id} was discarded.`);
  const reason = mode === 'task' && outcome?.status === 'rejected' && outcome.reason;
  if (reason === 'tests_changed') {
    return { tests: lossesIn(run, round, judgementOf(run, round)?.reviews ?? []).map(({ name }) => name) };
  }
  if (reason !== 'protected_path' || objectionTo(run, round)?.takenIn) {
    const stands = outcome ? `${outcome.status} (${outcome.reason})` : 'still running';
    throw refused(`Run ${id} is ${stands}. Only a task that was rejected for its tests or its paths can be accepted.`);
  }
  const touched = protectedPaths(run, round);
  if (touched.length === 0) return { paths: outsidePaths(run, round) };
  throw refused(`Run ${id} touches protected paths, which no run may change: ${some(touched)}.`);
}
