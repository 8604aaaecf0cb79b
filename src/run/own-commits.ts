import { runsOfTask } from '../store/task-lock.js';
import type { OpenRun } from './open-run.js';

/** The commits that the runs before a retry have made for its task, and those that a person has added to their branch. */
export async function ownCommits({ spec, folder, git }: OpenRun): Promise<string[]> {
  if (!spec.retry) return [];
  const made = runsOfTask(folder.home, spec)
    .flatMap((run) => run.contest?.rivals ?? run)
    .flatMap(({ events }) => events.of('commit.created'));
  const tips = [spec.start, ...made.map(({ commit }) => commit)];
  const listed = await git.text(['rev-list', '--ignore-missing', ...tips, `^${spec.base.commit}`, '--']);
  return listed.split('\n');
}
