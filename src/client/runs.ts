import { GafferError, messageOf } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { LOCAL, serviceState } from '../service/index.js';
import { RunFolder } from '../store/run-folder.js';
import { findRun, newestRuns } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';
import type { Core, ListOptions, RunHandle } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';

const starting = () => import('./starting.js');
const remote = () => import('./remote-search.js');

export const runCalls = (context: ClientContext): Pick<Core, 'start' | 'review' | 'get' | 'list'> => ({
  async start(options) {
    const { repo } = options;
    if (repo && isUrl(repo)) return (await import('./remote-start.js')).startRemote(context, { ...options, repo });
    return LocalRun.begin(context, await (await starting()).start(context, options));
  },

  review: async (options) => LocalRun.begin(context, await (await starting()).review(context, options)),

  async get(name) {
    const folder = findRun(context.home, name);
    if (folder && !mayBeOutdone(folder, name)) return new LocalRun(context, folder);
    const found = await findInTemporal(context, name).catch((error) => (folder ? undefined : Promise.reject(error)));
    // Ids sort by time.
    if (found && !(folder && folder.id >= found.id)) return storedAs(context, found.id) ?? found;
    if (folder) return new LocalRun(context, folder);
    throw new GafferError('not_found', `There is no run or task "${name}". See "gaffer list --all".`);
  },

  async list(options = {}) {
    const stored = listStored(context, options);
    if (!(await context.server()).connection) return stored;
    try {
      const others = await (await remote()).listRemote(context, options, (id) => !!storedAs(context, id));
      return [...stored, ...others]
        .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
        .slice(0, options.limit ?? 20);
    } catch (error) {
      options.signal?.throwIfAborted();
      if (stored.length === 0) throw error;
      context.notice(`Only this host's runs are listed. ${messageOf(error)}`);
      return stored;
    }
  },
});

/** A URL's task that ended here may have been run again on another host. */
const mayBeOutdone = (folder: RunFolder, name: string): boolean =>
  !folder.id.startsWith(name) && folder.has('outcome') && isUrl(folder.spec.repo) && folder.spec.server !== LOCAL;

/** Never starts the embedded server just to look. */
async function findInTemporal(context: ClientContext, name: string): Promise<RunHandle | undefined> {
  const reachable = (await context.server()).connection || serviceState(context.home.dir).temporal.pid;
  return name && reachable ? (await remote()).findRemote(context, name) : undefined;
}

function storedAs(context: ClientContext, id: string): LocalRun | undefined {
  const folder = /^[a-z0-9]+$/.test(id) ? new RunFolder(context.home, id) : undefined;
  return folder?.has('spec') ? new LocalRun(context, folder) : undefined;
}

function listStored({ home, notice }: ClientContext, { limit = 20, status }: ListOptions): Run[] {
  const runs: Run[] = [];
  for (const folder of newestRuns(home)) {
    if (runs.length >= limit) break;
    try {
      if (status && (folder.read('outcome')?.status ?? 'active') !== status) continue;
      if (isAdmitted(folder)) runs.push(folder.view());
    } catch (error) {
      notice(`Run ${folder.id} cannot be read: ${messageOf(error)}`);
    }
  }
  return runs;
}
