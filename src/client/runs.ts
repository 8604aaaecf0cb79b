import { invalidInput, messageOf } from '../domain/errors.js';
import { isUrl, repoName } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { faceOf } from '../store/contest.js';
import type { RunFolder } from '../store/run-folder.js';
import { newestRuns, storedRun, unreleasedRuns } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';
import type { ListOptions, ReviewOptions, RunHandle, StartOptions } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';
import { findNamed } from './naming.js';
import { viewWithService } from './stalled.js';

const starting = () => import('./starting.js');
const remote = () => import('./remote-search.js');

export async function start(context: ClientContext, options: StartOptions): Promise<RunHandle> {
  const { repo } = options;
  if (repo && isUrl(repo)) {
    const [{ startRemote }, { handleOf }] = await Promise.all([import('./remote-start.js'), import('./remote-run.js')]);
    return handleOf(context, await startRemote(context, { ...options, repo }));
  }
  return LocalRun.begin(context, await (await starting()).start(context, options));
}

export async function review(context: ClientContext, options: ReviewOptions): Promise<RunHandle> {
  if (options.pr || options.comment) {
    const { reviewPullRequest } = await import('./pull-request-review.js');
    return LocalRun.begin(context, await reviewPullRequest(context, options));
  }
  if (options.base === undefined) throw invalidInput('review(): "base" is missing. Give that, or "pr".');
  return LocalRun.begin(context, await (await starting()).review(context, options));
}

export async function get(context: ClientContext, name: string, { repo }: { repo?: string } = {}): Promise<RunHandle> {
  const { run, ambiguity } = await findNamed(context, name, repo);
  if (!ambiguity) return run;
  const refuse = () => Promise.reject(ambiguity);
  return Object.assign(run, {
    steer: refuse,
    stop: refuse,
    retry: refuse,
    accept: refuse,
    choose: refuse,
    takeover: refuse,
  });
}

export async function list(context: ClientContext, options: ListOptions = {}): Promise<Run[]> {
  const isWanted = await repoFilter(context, options.repo);
  const stored = await context.withWorks((works) =>
    Promise.all(
      listStored(context, options, isWanted).map(([folder, run]) => works.show(folder, run).catch(() => run)),
    ),
  );
  if (!(await context.server()).connection) return stored;
  try {
    const others = await (await remote()).listRemote(context, options, (id) => !!storedRun(context.home, id));
    return [...stored, ...others.filter((run) => isWanted(run) && !isBefore(run, options.since))]
      .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
      .slice(0, options.limit ?? 20);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (stored.length === 0) throw error;
    context.notice(`Only this host's runs are listed. ${messageOf(error)}`);
    return stored;
  }
}

const isBefore = ({ startedAt }: Pick<Run, 'startedAt'>, time?: Date) => !!time && new Date(startedAt) < time;

type RepoFilter = (run: { repo: string; commonDir?: string }) => boolean;

async function repoFilter({ env }: ClientContext, given?: string): Promise<RepoFilter> {
  if (given === undefined) return () => true;
  if (isUrl(given)) return ({ repo }) => repoName(repo) === repoName(given);
  const { findRepository } = await import('../git/repository.js');
  const { commonDir } = await findRepository(given, captureEnvironment(env));
  return (run) => run.commonDir === commonDir;
}

function listStored(
  { home, notice }: ClientContext,
  { limit = 20, since, status }: ListOptions,
  isWanted: RepoFilter,
): [RunFolder, Run][] {
  const runs: [RunFolder, Run][] = [];
  for (const folder of status === 'active' ? unreleasedRuns(home).reverse() : newestRuns(home)) {
    if (runs.length >= limit) break;
    try {
      if (since && folder.has('spec') && isBefore(folder.spec, since)) break;
      if (status && (folder.read('outcome')?.status ?? 'active') !== status) continue;
      if (isAdmitted(folder) && faceOf(folder).id === folder.id && isWanted(folder.spec))
        runs.push([folder, viewWithService(folder)]);
    } catch (error) {
      notice(`Run ${folder.id} cannot be read: ${messageOf(error)}`);
    }
  }
  return runs;
}
