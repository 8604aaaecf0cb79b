import { resolve } from 'node:path';
import { GafferError } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { serviceState, stopService } from '../service/index.js';
import { exposureOf } from '../service/server-record.js';
import { markClosed, markOpened, openedRepos } from '../store/opened.js';
import type { ServiceOptions, ServiceStatus } from './api.js';
import type { ClientContext } from './context.js';

const opening = () => import('../run/admission/opening.js');
const login = () => import('../service/at-login.js');

export async function up(context: ClientContext, { repos = [], atLogin }: ServiceOptions = {}): Promise<ServiceStatus> {
  const { identifyRepo, openingNotice } = await opening();
  const found = await Promise.all(repos.map((repo) => identifyRepo(repo, captureEnvironment(context.env))));
  await context.revive();
  const { name } = await context.server();
  for (const opened of found) await markOpened(context.home, name, opened);
  if (atLogin) {
    const file = await (await login()).startAtLogin(context.home.dir, context.env);
    context.notice(`The service now starts when you log in, by ${file}`);
  }
  const status = await statusOf(context);
  const exposure = exposureOf(context.home.dir);
  if (exposure) context.notice(exposure);
  for (const { repo } of found) context.notice(openingNotice(repo, status.temporal.address ?? name));
  return status;
}

export async function down(context: ClientContext, { repos, atLogin }: ServiceOptions = {}): Promise<void> {
  if (!repos && !atLogin) return stopService(context.home.dir);
  if (atLogin) await (await login()).stopStartingAtLogin(context.home.dir, context.env);
  for (const repo of repos ?? []) await close(context, repo);
}

export async function statusOf(context: ClientContext): Promise<ServiceStatus> {
  const { name, connection } = await context.server();
  const { temporal, worker } = serviceState(context.home.dir);
  return {
    temporal: connection ? { address: connection.address ?? null, ui: null, pid: null } : temporal,
    worker,
    repos: [...new Set(openedRepos(context.home, name).map(({ repo }) => repo))].sort(),
  };
}

async function close(context: ClientContext, given: string): Promise<void> {
  const { name: server } = await context.server();
  // By its name first, since the folder may be gone.
  if (await markClosed(context.home, server, isUrl(given) ? given : resolve(given))) return;
  const found = await (await opening()).identifyRepo(given, captureEnvironment(context.env)).catch(() => undefined);
  if (found && (await markClosed(context.home, server, found.repo))) return;
  throw new GafferError('not_found', `${given} is not open. "gaffer status" lists the repositories that are.`);
}
