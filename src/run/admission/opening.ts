import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { assertNoCredentials, isUrl, repoName } from '../../domain/repo-name.js';
import type { Env } from '../../git/git.js';
import { findRepository } from '../../git/repository.js';
import type { Opened } from '../../store/opened.js';

/** The repository that an operator means by a folder or a URL. */
export async function identifyRepo(given: string, env: Env): Promise<Opened> {
  if (isUrl(given)) {
    assertNoCredentials(given);
    return { repo: given, names: [repoName(given)] };
  }
  const { root } = await findRepository(given, env);
  // A path through a symbolic link is the name that the operator knows it by.
  const alias = (await realpath(given)) === root ? [resolve(given)] : [];
  return { repo: root, names: [...new Set([root, ...alias])] };
}

export const openingNotice = (repo: string, address: string): string =>
  `Opened ${repo}. Whoever can reach Temporal at ${address} can now run code on this machine, as this user.`;
