// The repositories in which whoever reaches Temporal may run code. What is open to one server is closed to all others.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { repoName } from '../domain/repo-name.js';
import { namesIn, readRecord, replaceFile } from '../files/records.js';
import { type Identity, probe } from '../process/identity.js';
import { digest, type Home } from './home.js';

export interface Opened {
  /** A checkout's top folder, or a URL as the operator gave it. */
  repo: string;
  /** What a start may call it. */
  names: string[];
  /** Open only for as long as this process lives. */
  during?: Identity;
}

export const openedDir = (home: Home, server: string): string => home.path('opened', digest(server));

const fileOf = (home: Home, server: string, { repo, during }: Pick<Opened, 'repo' | 'during'>) =>
  join(openedDir(home, server), `${digest(repoName(repo), !during)}.json`);

export function openedRepos(home: Home, server: string): Opened[] {
  const dir = openedDir(home, server);
  return namesIn(dir)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readRecord<Opened>(join(dir, name)) ?? [])
    .filter(({ during }) => !during || probe(during) === 'present');
}

const isCalled = (name: string) => (opened: Opened) => opened.names.includes(repoName(name));

/** The open repository that goes by this name. A start only ever chooses among these: its own text reaches no git. */
export const openedAs = (home: Home, server: string, name: string): string | undefined =>
  openedRepos(home, server).find(isCalled(name))?.repo;

/** Opening a repository again under another name keeps the names that starts and Schedules already use. */
export async function markOpened(home: Home, server: string, opened: Opened): Promise<void> {
  await home.create();
  const file = fileOf(home, server, opened);
  const before = openedRepos(home, server).find((other) => fileOf(home, server, other) === file);
  const names = [...new Set([...opened.names, ...(before?.names ?? [])])];
  await replaceFile(file, JSON.stringify({ ...opened, names }));
}

/** False when nothing by this name was open. */
export async function markClosed(home: Home, server: string, name: string): Promise<boolean> {
  const found = openedRepos(home, server).filter(isCalled(name));
  for (const opened of found) await rm(fileOf(home, server, opened), { force: true });
  return found.length > 0;
}
