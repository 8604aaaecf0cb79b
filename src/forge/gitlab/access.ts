// Who may do what in a project, and what the token may.
import { ForgeRefusal, unless } from '../errors.js';
import { type Api, PAGE } from './api.js';

const DEVELOPER = 30;

export async function canWrite({ gitlab, project }: Api, login: string): Promise<boolean> {
  // The query also finds other names that hold this one.
  const members = await gitlab.ProjectMembers.all(project, { ...PAGE, includeInherited: true, query: login });
  return members.some(
    (it) => it.username === login && it.access_level >= DEVELOPER && it.membership_state !== 'awaiting',
  );
}

export async function tryWriting({ gitlab, project }: Api, what: 'merge_requests' | 'issues'): Promise<void> {
  const refuse = (why: string) => new ForgeRefusal(403, `The GitLab token cannot write to ${project}. ${why}`);
  const found = await gitlab.Projects.show(project);
  if (found.archived) throw refuse('The project is archived.');
  if (found[`${what}_access_level`] === 'disabled')
    throw refuse(`The project has ${what.replace('_', ' ')} turned off.`);
  // An administrator need not be a member, and then has no level.
  const { project_access, group_access } = found.permissions ?? {};
  const level = Math.max(project_access?.access_level ?? 0, group_access?.access_level ?? 0);
  if (level > 0 && level < DEVELOPER) throw refuse('Its user needs the role Developer.');
  // Only an access token can be asked about itself.
  const token = await unless([400, 401, 403, 404], gitlab.PersonalAccessTokens.show());
  const scopes: string[] = token?.scopes ?? ['api'];
  if (!scopes.includes('api') && !scopes.includes('granular')) throw refuse('Give it the scope "api".');
}
