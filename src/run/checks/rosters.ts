// The names of a check's tests are too many for an event, so they lie beside its log.
import type { Roster } from '../../domain/proof/roster.js';
import { keepFirst, readRecord } from '../../files/records.js';
import type { OpenRun } from '../open-run.js';

const fileFor = (log: string): string => `${log}.roster.json`;

/** node:test names a file by its whole path, which is another in every run. */
export const nameIn = (run: OpenRun, name: string): string => name.replace(`${run.worktree('check').dir}/`, '');

export async function keepRoster(run: OpenRun, log: string, { passed, skipped }: Roster): Promise<void> {
  if (passed.length + skipped.length === 0) return;
  const kept = (name: string) => run.redact(nameIn(run, name));
  await keepFirst(fileFor(log), { passed: passed.map(kept), skipped: skipped.map(kept) });
}

export const rosterOf = (log: string): Roster => readRecord<Roster>(fileFor(log)) ?? { passed: [], skipped: [] };
