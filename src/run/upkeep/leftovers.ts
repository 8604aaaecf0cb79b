import { existsSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Repair } from '../../domain/upkeep.js';
import { ifPresent, namesIn, readRecord } from '../../files/records.js';
import { type Identity, probe } from '../../process/identity.js';
import { withLock } from '../../process/lock.js';
import type { Home } from '../../store/home.js';
import { RunFolder } from '../../store/run-folder.js';
import { removeRun } from '../../store/runs.js';
import { isAdmitted } from '../../store/task-lock.js';
import type { BoardFolder } from '../board/folder.js';

/** A board is written in two steps that follow each other at once. */
const WRITING_MS = 10 * 60_000;

/** Removes what an admission left that was cut short. The folder may hold the submitter's environment. */
export async function removeUnadmitted(run: RunFolder): Promise<Repair | undefined> {
  if (existsSync(run.workDir)) {
    throw new Error(`Its records were deleted. Copy what you need from ${run.workDir}, and delete that too.`);
  }
  const admitter = readRecord<Identity>(run.home.path('unreleased', run.id));
  // Taking the task's lock may have been the admitter's last act.
  if (!admitter || probe(admitter) !== 'absent' || isAdmitted(run)) return undefined;
  await removeRun(run);
  return { run: run.id, action: 'removed', message: 'Its admission was cut short. Removed its folder.' };
}

/** The same for a board. */
export async function removeUnwritten({ id, dir }: BoardFolder): Promise<Repair | undefined> {
  const touchedAt = ifPresent(() => statSync(dir).mtimeMs) ?? Date.now();
  if (Date.now() - touchedAt < WRITING_MS) return undefined;
  rmSync(dir, { recursive: true, force: true });
  return { run: id, action: 'removed', message: 'Its start was cut short. Removed its folder.' };
}

/** Frees the places that are held by runs which are released or gone. */
export async function freeSlots(home: Home): Promise<Repair[]> {
  if (staleSlots(home).length === 0) return [];
  // One pass at a time: a place that another pass has just freed may be a live run's already.
  return withLock(home.path('locks', 'slots'), async () =>
    staleSlots(home).map(({ link, name, run }) => {
      rmSync(link, { force: true });
      return { run, action: 'freed', message: `It no longer needs slot ${name}. Freed that.` };
    }),
  );
}

function staleSlots(home: Home) {
  const names = namesIn(home.path('slots')).flatMap((pool) =>
    namesIn(home.path('slots', pool)).map((number) => join(pool, number)),
  );
  return names.flatMap((name) => {
    const link = home.path('slots', name);
    const holderOf = () => ifPresent(() => readlinkSync(link));
    const run = holderOf();
    if (!run) return [];
    const folder = new RunFolder(home, run);
    const over = !folder.has('spec') || folder.custody === 'released';
    // A run gives its places up just before it is released, so the link is read again.
    return over && holderOf() === run ? { link, name, run } : [];
  });
}
