// The names of a check's tests are too many for an event, so they lie beside its log.
import type { Roster } from '../../domain/proof/roster.js';
import { keepFirst, readRecord } from '../../files/records.js';
import type { OpenRun } from '../open-run.js';

const fileFor = (log: string): string => `${log}.roster.json`;

export async function keepRoster({ redact }: OpenRun, log: string, { passed, skipped }: Roster): Promise<void> {
  if (passed.length + skipped.length === 0) return;
  await keepFirst(fileFor(log), {
    passed: passed.map((name) => redact(name)),
    skipped: skipped.map((name) => redact(name)),
  });
}

export const rosterOf = (log: string): Roster => readRecord<Roster>(fileFor(log)) ?? { passed: [], skipped: [] };
