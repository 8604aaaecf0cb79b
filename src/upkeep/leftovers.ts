import { existsSync, rmSync, statSync } from 'node:fs';
import type { Repair } from '../domain/upkeep.js';
import { ifPresent, readRecord } from '../files/records.js';
import { type Identity, probe } from '../process/identity.js';
import type { BoardFolder } from '../store/board-folder.js';
import type { RunFolder } from '../store/run-folder.js';
import { removeRun } from '../store/runs.js';
import { isAdmitted } from '../store/task-lock.js';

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
  return { run: run.id, action: 'removed', message: 'Its start was cut short. Removed its folder.' };
}

/** The same for a board. */
export async function removeUnwritten({ id, dir }: BoardFolder): Promise<Repair | undefined> {
  const touchedAt = ifPresent(() => statSync(dir).mtimeMs) ?? Date.now();
  if (Date.now() - touchedAt < WRITING_MS) return undefined;
  rmSync(dir, { recursive: true, force: true });
  return { run: id, action: 'removed', message: 'Its start was cut short. Removed its folder.' };
}
