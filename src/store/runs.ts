import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { GafferError } from '../domain/errors.js';
import { slug, some } from '../domain/text.js';
import { namesIn, writeOnce } from '../files/records.js';
import { self } from '../process/identity.js';
import type { Home } from './home.js';
import { RunFolder } from './run-folder.js';
import { isAdmitted } from './task-lock.js';

const RUN_ID = /^[a-z0-9]+$/;

/** Ids sort by time, so the newest runs are found without opening any. */
export const newId = (): string => Date.now().toString(36) + randomInt(36 ** 3, 36 ** 4).toString(36);

/** The names that Gaffer gives to a run's branch and workflow. */
export const namesOf = (task: string, id: string) => ({
  branch: `gaffer/${slug(task)}-${id}`,
  workflowId: `gaffer-${slug(task)}-${id}`,
});

const idsIn = (dir: string): string[] =>
  namesIn(dir)
    .filter((name) => RUN_ID.test(name))
    .sort();

/** Oldest first. */
export const runIds = (home: Home): string[] => idsIn(home.path('runs'));

export function* newestRuns(home: Home): Generator<RunFolder> {
  for (const id of runIds(home).reverse()) yield new RunFolder(home, id);
}

/** The run with exactly this id. `name` may be any text. */
export function storedRun(home: Home, name: string): RunFolder | undefined {
  const folder = RUN_ID.test(name) ? new RunFolder(home, name) : undefined;
  return folder && existsSync(folder.dir) ? folder : undefined;
}

export function runByPrefix(home: Home, prefix: string): RunFolder | undefined {
  const ids = prefix ? runIds(home).filter((id) => id.startsWith(prefix)) : [];
  if (ids.length > 1) throw new GafferError('not_found', `"${prefix}" could be ${some(ids)}. Type more of the id.`);
  return ids.map((id) => new RunFolder(home, id)).find(isAdmitted);
}

/** The runs whose custody is not yet released, by an index that spares reconciliation the ended ones. */
export const unreleasedRuns = (home: Home): RunFolder[] =>
  idsIn(home.path('unreleased')).map((id) => new RunFolder(home, id));

/** The mark names the admitting process, so that reconciliation can tell an admission under way from one cut short. */
export async function markUnreleased(run: RunFolder): Promise<void> {
  await writeOnce(run.home.path('unreleased', run.id), self());
}

export const unmark = (run: RunFolder): Promise<void> => rm(run.home.path('unreleased', run.id), { force: true });

export async function removeRun(run: RunFolder): Promise<void> {
  await rm(run.file('spec'), { force: true });
  await rm(run.dir, { recursive: true, force: true });
  await unmark(run);
}
