// A person chooses another rival. Its work goes through the gates again in a new run, which takes the task over.
import type { Overrides } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import type { Env } from '../../git/git.js';
import type { RunFolder } from '../../store/run-folder.js';
import { latestOf, lineOf, runsBefore } from '../../store/succession.js';
import { Works } from '../../work/works.js';
import { guidanceOf } from '../agent/briefing.js';
import type { NewRun } from './admit.js';
import { draftWithoutCoder } from './retry.js';

const rivalOf = ({ spec }: RunFolder) => (spec.mode === 'task' ? spec.rival : undefined);

export async function draftChoice(folder: RunFolder, flags: Overrides, env: Env): Promise<NewRun> {
  const [rival, latest] = [rivalOf(folder), latestOf(folder)];
  if (!rival) throw refused(`Run ${folder.id} is no rival. "gaffer show" lists a task's rivals with their runs.`);
  if (!latest.has('outcome')) throw refused(`Run ${latest.id} is still running. Wait for it, or stop it first.`);
  const current = rivalOf(latest);
  if (current?.contest !== rival.contest) throw refused(`The task has been retried since, as run ${latest.id}.`);
  if (current.name === rival.name) throw refused(`"${rival.name}" is the chosen one already, as run ${latest.id}.`);
  if (!folder.view().commit) throw refused(`"${rival.name}" has made no change.`);
  if ((await new Works(folder.home, env).retriesOf(latest)).state === 'landed') {
    throw refused(`The work of "${current.name}" has landed. Revert that first.`);
  }
  // A retry pushes to the same pull request, which would then hold both.
  const [opened] = [latest, ...runsBefore(latest)].flatMap(({ events }) => events.of('pull_request.opened'));
  if (opened)
    throw refused(`The work of "${current.name}" went to ${opened.url}. This one is on ${folder.spec.branch}.`);

  const draft = await draftWithoutCoder(folder, flags, env);
  const inLine = { of: latest.id, publishAs: lineOf(latest.spec), guidance: guidanceOf(latest) };
  return {
    ...draft,
    rival: { ...rival, byPerson: true },
    retry: { ...draft.retry, ...inLine, conversation: undefined },
  };
}
