// Who may do what in a repository, and what the token may.
import type { Warning } from '../../domain/events.js';
import { ForgeRefusal, refusedWith, unless, unlessHidden } from '../errors.js';
import type { Api, User } from './api.js';

interface Repository {
  archived: boolean;
  has_issues: boolean;
  has_pull_requests: boolean;
  permissions?: { push: boolean };
}

interface Team {
  id: number;
  permission: string;
  units_map?: Record<string, string>;
}

const WRITING = ['write', 'admin', 'owner'];
const writes = ({ permission, units_map }: Team) => WRITING.includes(units_map?.['repo.code'] ?? permission);

/**
 * Gitea tells a user's permission only to the repository's administrators, and calls it "read" if it comes from a team.
 * Anyone may list the assignees: those are the writers, but also the members of teams that only read.
 */
export async function canWrite(api: Api, login: string): Promise<boolean> {
  const name = encodeURIComponent(login);
  const own = await unlessHidden(api.get<{ permission: string }>(`collaborators/${name}/permission`));
  if (WRITING.includes(own?.permission ?? '')) return true;
  if (!(await api.get<User[]>('assignees')).some((user) => user.login === login)) return false;
  const teams = await teamsOf(api);
  if (teams?.every(writes)) return true;
  for (const team of teams?.filter(writes) ?? []) {
    if (await unlessHidden(api.get(`/teams/${team.id}/members/${name}`))) return true;
  }
  return false;
}

/** A user's own repository has none. Undefined if they are hidden. */
const teamsOf = (api: Api): Promise<Team[] | undefined> =>
  unlessHidden(unless([405], api.get<Team[]>('teams')).then((teams) => teams ?? []));

async function seesEveryWriter(api: Api): Promise<boolean> {
  const teams = await teamsOf(api);
  if (!teams || teams.every(writes)) return teams !== undefined;
  for (const { id } of teams.filter(writes)) {
    if (!(await unlessHidden(api.get(`/teams/${id}/members`, { limit: '1' })))) return false;
  }
  return true;
}

export async function blindSpots(api: Api): Promise<Warning[]> {
  if (await seesEveryWriter(api)) return [];
  const message =
    "The Gitea token cannot see every team's members, so the comments of some people with write access will be ignored. " +
    "Use an owner's token with the scope read:organization, or name them in listen_to.";
  return [{ kind: 'writers_hidden', message }];
}

export async function tryWriting(api: Api, what: 'pulls' | 'issues'): Promise<void> {
  const refuse = (why: string) => new ForgeRefusal(403, `The Gitea token cannot write to ${api.location.path}. ${why}`);
  const { archived, has_issues, has_pull_requests, permissions } = await api.get<Repository>('');
  if (archived) throw refuse('The repository is archived.');
  if (what === 'pulls' && !has_pull_requests) throw refuse('The repository has pull requests turned off.');
  if (what === 'issues' && !has_issues) throw refuse('The repository has issues turned off.');
  if (permissions?.push === false) throw refuse('Its user has no write access.');

  // Nothing has the number 0, and Gitea looks at the token's scopes before it finds that out.
  const probes = [() => api.send('PATCH', `${what}/0`, {}), () => api.get('issues/0')];
  for (const probe of probes) {
    await probe().catch((error) => {
      if (!refusedWith(error, 403, 404)) throw error;
      if (/scope/.test(String(error))) throw refuse('Give it the scopes write:repository and write:issue.');
    });
  }
}
