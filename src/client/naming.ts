// What a name that a person types stands for. A run's id means one run anywhere, but every repository has its own tasks.
import type { BoardTask } from '../domain/board.js';
import { codeOf, GafferError, refused } from '../domain/errors.js';
import { isUrl, repoName } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { some } from '../domain/text.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { LOCAL, serviceState } from '../service/index.js';
import { storedBoards } from '../store/board-folder.js';
import { shownAs } from '../store/contest.js';
import type { RunFolder } from '../store/run-folder.js';
import { runByPrefix, storedRun } from '../store/runs.js';
import { runsOfTaskId } from '../store/task-lock.js';
import type { RunHandle } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';

export interface Named {
  run: RunHandle;
  /** For a task that several repositories have, and none of them is the caller's: why no run may be changed. */
  ambiguity?: GafferError;
}

/** A task's latest run in one repository. */
export type Latest = Pick<Run, 'id' | 'repo'>;

/** A board's task that has no run to show, because it is blocked, pending or was skipped. */
export class TaskWithoutRun extends GafferError {
  constructor(readonly task: BoardTask & { boardId: string }) {
    const { id, status, boardId, message } = task;
    super('not_found', `Task "${id}" has no run: it is ${status} on the board ${boardId}. ${message}`.trim());
  }
}

/** By run id, task id, or a unique prefix of a run id. A task id means the repository around the folder `repo`. */
export async function findNamed(context: ClientContext, name: string, repo = '.'): Promise<Named> {
  const { home } = context;
  const byId = storedRun(home, name);
  if (byId) return { run: await handleOf(context, shownAs(byId)) };

  const runs = runsOfTaskId(home, name);
  const here = await repositoryAround(context, repo);
  const own = runs.findLast(({ spec }) => spec.commonDir === here);
  if (own) return { run: new LocalRun(context, own) };
  const planned = here && plannedTask(context, name, here);
  if (planned && !planned.runId) throw new TaskWithoutRun(planned);

  const stored = runs.at(-1) ?? runByPrefix(home, name);
  const remote =
    !stored || (runs.length > 0 && mayBeOutdone(stored))
      ? await findInTemporal(context, name).catch((error) => (stored ? undefined : Promise.reject(error)))
      : undefined;
  // Ids sort by time.
  const folder = remote && !(stored && stored.id >= remote.run.id) ? storedRun(home, remote.run.id) : stored;
  const run = folder ? await handleOf(context, folder) : remote?.run;
  if (!run) {
    const task = plannedTask(context, name);
    if (task && !task.runId) throw new TaskWithoutRun(task);
    if (storedBoards(home).some(({ id }) => id === name)) {
      throw new GafferError(
        'not_found',
        `${name} is a board. Name one of its tasks, which "gaffer show ${name}" lists.`,
      );
    }
    throw new GafferError('not_found', `There is no run or task "${name}". See "gaffer list --all".`);
  }

  const latest = [...new Map(runs.map(({ id, spec }) => [spec.commonDir, { id, repo: spec.repo }])).values()];
  latest.push(...(remote?.latest ?? []).filter(({ id, repo }) => !storedRun(home, id) && !latest.some(isOf(repo))));
  if (latest.length > 1) {
    const choices = some(latest.map(({ id, repo }) => `${id} in ${repo}`));
    context.notice(`Task "${name}" has runs in ${latest.length} repositories. The latest is ${run.id}.`);
    const message = `"${name}" could be ${choices}. Name the run by its id, or go to its repository.`;
    return { run, ambiguity: refused(message) };
  }
  if (here && latest[0]) context.notice(`This repository has no task "${name}". That of ${latest[0].repo} is meant.`);
  return { run };
}

/** A run whose work has moved stands for the one that went on, for as long as Temporal knows that. */
async function handleOf(context: ClientContext, folder: RunFolder): Promise<RunHandle> {
  const found = folder.hasMoved ? await findInTemporal(context, folder.id).catch(() => undefined) : undefined;
  const next = found && storedRun(context.home, found.run.id);
  return found && (!next || next.hasMoved) ? found.run : new LocalRun(context, next ?? folder);
}

/** As `findNamed`, for whoever is about to change the run. */
export async function runToChange(context: ClientContext, name: string, repo?: string): Promise<RunHandle> {
  const { run, ambiguity } = await findNamed(context, name, repo);
  if (ambiguity) throw ambiguity;
  return run;
}

const isOf = (repo: string) => (other: Latest) => repoName(other.repo) === repoName(repo);

async function repositoryAround(context: ClientContext, folder: string): Promise<string | undefined> {
  const { findRepository } = await import('../git/repository.js');
  try {
    return (await findRepository(folder, captureEnvironment(context.env))).commonDir;
  } catch (error) {
    // Runs can be looked at from outside any repository, and without git.
    if (folder === '.' || codeOf(error) === 'missing_program') return undefined;
    throw error;
  }
}

/** The task as the newest board that has it sees it. */
function plannedTask({ home }: ClientContext, name: string, commonDir?: string) {
  for (const board of storedBoards(home).reverse()) {
    try {
      const { source, tasks } = board.spec;
      if ((commonDir && source.commonDir !== commonDir) || !tasks.some(({ id }) => id === name)) continue;
      const task = board.view().tasks.find(({ id }) => id === name);
      // A task that is running on another host has a run, which only Temporal knows.
      return task && task.status !== 'running' ? { ...task, boardId: board.id } : undefined;
    } catch {
      // A board that cannot be read must not hide every run. "gaffer board --list" reports it.
    }
  }
  return undefined;
}

/** A URL's task that ended here may have been run again on another host. */
const mayBeOutdone = (folder: RunFolder): boolean =>
  folder.has('outcome') && isUrl(folder.spec.repo) && folder.spec.server !== LOCAL;

/** Never starts the embedded server just to look. */
async function findInTemporal(context: ClientContext, name: string) {
  const reachable = (await context.server()).connection || serviceState(context.home.dir).temporal.pid;
  return name && reachable ? (await import('./remote-search.js')).findRemote(context, name) : undefined;
}
