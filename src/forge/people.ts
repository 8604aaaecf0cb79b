import type { Api } from './api.js';
import { refusedWith } from './errors.js';

/** Whether someone has write access. Anyone can comment on a public repository, so nobody else is obeyed. */
export function canWrite(api: Api, login: string | undefined): Promise<boolean> {
  if (!login) return Promise.resolve(false);
  const answer = api.writers.get(login) ?? ask(api, login);
  api.writers.set(login, answer);
  return answer;
}

/** The same, or named in `listenTo`. */
export const isHeard = async (api: Api, login: string | undefined, listenTo: string[]): Promise<boolean> =>
  isAmong(listenTo, login) || canWrite(api, login);

export const isAmong = (logins: string[], login: string | undefined): boolean =>
  logins.some((it) => it.replace(/^@/, '').toLowerCase() === login?.toLowerCase());

async function ask({ octokit, repo }: Api, username: string): Promise<boolean> {
  try {
    const { data } = await octokit.repos.getCollaboratorPermissionLevel({ ...repo, username });
    return ['admin', 'maintain', 'write'].includes(data.permission);
  } catch (error) {
    if (refusedWith(error, 404)) return false;
    throw error;
  }
}
