import { GafferError, messageOf } from '../domain/errors.js';
import type { Run } from '../domain/run.js';
import { findRun, newestRuns } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';
import type { Core, ListOptions } from './api.js';
import { LocalRun } from './local-run.js';
import type { Session } from './session.js';

const starting = () => import('./starting.js');

export const runCalls = (session: Session): Pick<Core, 'start' | 'review' | 'get' | 'list'> => ({
  start: async (options) => LocalRun.begin(session, await (await starting()).start(session, options)),
  review: async (options) => LocalRun.begin(session, await (await starting()).review(session, options)),

  async get(name) {
    const folder = findRun(session.home, name);
    if (folder) return new LocalRun(session, folder);
    throw new GafferError('not_found', `There is no run or task "${name}". See "gaffer list --all".`);
  },

  list: async (options = {}) => listStored(session, options),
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
