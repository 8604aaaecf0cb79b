import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isUrl } from '../domain/repo-name.js';
import { ifReadable, keepFirst } from '../files/records.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { storedBoards } from '../store/board-folder.js';
import { openedRepos } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import { runIds } from '../store/runs.js';
import type { Abortable } from './api.js';
import { type Changes, changesOf } from './changes.js';
import type { ClientContext } from './context.js';

export type { Changes };

export interface HomeCalls {
  /** One stream for the whole home. It yields at once, and then says what to read again. Starts no service. */
  changes(options?: Abortable): AsyncIterable<Changes>;
  /** The repository around the current folder, then those of the latest runs and boards, then the open ones. */
  repos(): Promise<string[]>;
  /** A secret that only this home's owner can read, for an interface that must tell the owner from others. */
  token(): Promise<string>;
}

const LATEST = 500;

export const homeCalls = (context: ClientContext): HomeCalls => ({
  changes: ({ signal } = {}) => changesOf(context.home, context.signal(signal)),

  async repos() {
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
  },

  async token() {
    await context.home.create();
    return (await keepFirst(context.home.path('token.json'), { token: randomBytes(24).toString('hex') })).token;
  },
});
