import { resolve } from 'node:path';
import { GafferError } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { markClosed, markOpened, openedRepos } from '../store/opened.js';
import { serviceState, stopService } from '../worker/service/index.js';
import type { Core, ServiceStatus } from './api.js';
import type { Session } from './session.js';

const opening = () => import('../run/admission/opening.js');

export const serviceCalls = (session: Session): Pick<Core, 'up' | 'down' | 'status'> => ({
  async up({ repos = [] } = {}) {
    const { identifyRepo, openingNotice } = await opening();
    const found = await Promise.all(repos.map((repo) => identifyRepo(repo, captureEnvironment(session.env))));
    await session.revive();
    const { name } = await session.server();
    for (const opened of found) await markOpened(session.home, name, opened);
    const status = await statusOf(session);
    for (const { repo } of found) session.notice(openingNotice(repo, status.temporal.address ?? name));
    return status;
  },

  async down({ repos } = {}) {
    if (!repos) return stopService(session.home.dir);
    for (const repo of repos) await close(session, repo);
  },

  status: () => statusOf(session),
});

async function statusOf(session: Session): Promise<ServiceStatus> {
  const { name, connection } = await session.server();
  const { temporal, worker } = serviceState(session.home.dir);
  return {
    temporal: connection ? { address: connection.address ?? null, ui: null, pid: null } : temporal,
    worker,
    repos: [...new Set(openedRepos(session.home, name).map(({ repo }) => repo))].sort(),
  };
}

async function close(session: Session, given: string): Promise<void> {
  const { name: server } = await session.server();
  // By its name first, since the folder may be gone.
  if (await markClosed(session.home, server, isUrl(given) ? given : resolve(given))) return;
  const found = await (await opening()).identifyRepo(given, captureEnvironment(session.env)).catch(() => undefined);
  if (found && (await markClosed(session.home, server, found.repo))) return;
  throw new GafferError('not_found', `${given} is not open. "gaffer status" lists the repositories that are.`);
}
