import { invalidInput } from './errors.js';

/** Git's URLs, less those that name a helper program. Anything else is a folder. */
export const isUrl = (repo: string): boolean =>
  /^((https?|ssh|git|file):\/\/[^-]|\w[\w.-]*@\w[\w.-]*:[^:])/i.test(repo);

/** One name for the usual spellings of a folder or a URL. Hosts and starters meet under it. */
export function repoName(repo: string): string {
  const tidy = repo.startsWith('/') ? repo.replace(/\/(\.?(\/|$))+/g, '/') : repo;
  const name = tidy.replace(/(?<=.)\/+$/, '');
  return isUrl(name) && !name.startsWith('file:') ? name.replace(/\.git$/, '') : name;
}

/** A repository's URL is shown wherever its runs are. Over HTTP, a user name alone is often a token. */
export function assertNoCredentials(repo: string): void {
  if (!/^(https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/i.test(repo)) return;
  throw invalidInput(
    "The repository's URL holds credentials, which everyone who sees its runs would see. Leave them out, and give git a credential helper or an SSH key.",
  );
}
