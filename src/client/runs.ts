import { existsSync } from 'node:fs';
import { GafferError, messageOf } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { findRun, newestRuns } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';
import { serviceState } from '../worker/service/index.js';
import type { Core, ListOptions } from './api.js';
import { LocalRun } from './local-run.js';
import type { Session } from './session.js';

const starting = () => import('./starting.js');
const remote = () => import('./remote-search.js');

export const runCalls = (session: Session): Pick<Core, 'start' | 'review' | 'get' | 'list'> => ({
  async start(options) {
    const { repo } = options;
    if (repo && isUrl(repo)) return (await import('./remote-start.js')).startRemote(session, { ...options, repo });
    return LocalRun.begin(session, await (await starting()).start(session, options));
  },

  review: async (options) => LocalRun.begin(session, await (await starting()).review(session, options)),

  async get(name) {
    const folder = findRun(session.home, name);
    if (folder) return new LocalRun(session, folder);
    const reachable = (await session.server()).connection || serviceState(session.home.dir).temporal.pid;
    const elsewhere = name && reachable && (await (await remote()).findRemote(session, name));
    if (elsewhere) return elsewhere;
    throw new GafferError('not_found', `There is no run or task "${name}". See "gaffer list --all".`);
  },

  async list(options = {}) {
    const stored = listStored(session, options);
    if (!(await session.server()).connection) return stored;
    const isStored = (id: string) => /^[a-z0-9]+$/.test(id) && existsSync(session.home.path('runs', id));
    try {
      const others = await (await remote()).listRemote(session, options, isStored);
      return [...stored, ...others]
        .sort((a, b) => b.startedAt.localeCompare(a.startedAt))
        .slice(0, options.limit ?? 20);
    } catch (error) {
      options.signal?.throwIfAborted();
      if (stored.length === 0) throw error;
      session.notice(`Only this host's runs are listed. ${messageOf(error)}`);
      return stored;
    }
  },
});

function listStored({ home, notice }: Session, { limit = 20, status }: ListOptions): Run[] {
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
