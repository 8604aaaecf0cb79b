import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isUrl } from '../domain/repo-name.js';
import { ifReadable, keepFirst } from '../files/records.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { storedBoards } from '../store/board-folder.js';
import { openedRepos } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import { runIds } from '../store/runs.js';
import type { Changes } from './changes.js';
import type { ClientContext } from './context.js';

export type { Changes };

const LATEST = 500;

export async function repos(context: ClientContext): Promise<string[]> {
  const { home, env } = context;
  const { findRepository } = await import('../git/repository.js');
  const here = await findRepository('.', captureEnvironment(env)).catch(() => undefined);
  const runs = runIds(home).slice(-LATEST).reverse();
  const boards = storedBoards(home).slice(-LATEST).reverse();
  const repos = [
    ...(here ? [here.root] : []),
    ...runs.flatMap((id) => ifReadable(() => new RunFolder(home, id).spec.repo) ?? []),
    ...boards.flatMap((board) => ifReadable(() => board.spec.source.repo) ?? []),
    ...openedRepos(home, (await context.server()).name).map(({ repo }) => repo),
  ];
  return [...new Set(repos)].filter((repo) => isUrl(repo) || existsSync(repo));
}

export async function token(context: ClientContext): Promise<string> {
  await context.home.create();
  return (await keepFirst(context.home.path('token.json'), { token: randomBytes(24).toString('hex') })).token;
}
