import { plural } from '../../domain/text.js';
import type { Checkup, Collection, Diagnosis, Reconciliation } from '../../domain/upkeep.js';
import { hang } from './layout.js';
import { glyph, type Look, type Mark } from './look.js';
import { oneLine, safe } from './text.js';

const KEPT_SHOWN = 20;

const entry = (mark: Mark, run: string | null, text: string, look: Look) =>
  hang(`${glyph(mark, look)} ${run ? `${oneLine(run)}  ` : ''}`, safe(text), look);

export function reconciliationLines({ examined, done, unproven }: Reconciliation, look: Look): string[] {
  const tally = [
    done.length > 0 && plural(done.length, 'repair'),
    unproven.length > 0 && `${unproven.length} unproven`,
  ];
  return [
    ...done.flatMap(({ run, message }) => entry('good', run, message, look)),
    ...unproven.flatMap(({ run, message }) => entry('warn', run, message, look)),
    `Checked ${plural(examined, 'unfinished run')}: ${tally.filter(Boolean).join(', ') || 'nothing to repair'}.`,
  ];
}

export function collectionLines({ dryRun, removed, kept }: Collection, olderThan: string, look: Look): string[] {
  const { runs, branches, boards, baselines, caches, records } = removed;
  const counts = [
    runs.length > 0 && plural(runs.length, 'run'),
    branches.length > 0 && `${branches.length} ${branches.length === 1 ? 'branch' : 'branches'}`,
    boards.length > 0 && plural(boards.length, 'board'),
    baselines > 0 && plural(baselines, 'remembered baseline'),
    caches > 0 && `the package caches of ${caches} ${caches === 1 ? 'repository' : 'repositories'}`,
    records > 0 && plural(records, 'task record'),
  ].filter((count) => count !== false);
  const names = dryRun ? [...runs, ...branches, ...boards] : [];
  return [
    ...names.flatMap((name) => entry('none', null, name, look)),
    ...kept.slice(0, KEPT_SHOWN).flatMap(({ run, reason }) => entry('warn', run, `Kept. ${reason}`, look)),
    ...(kept.length > KEPT_SHOWN ? [`  … and ${kept.length - KEPT_SHOWN} more kept, which --json lists`] : []),
    counts.length > 0
      ? `${dryRun ? 'Would remove' : 'Removed'} ${new Intl.ListFormat('en-GB').format(counts)}.`
      : `Nothing older than ${oneLine(olderThan)} to remove.`,
  ];
}

const MARKS: Record<Diagnosis['status'], Mark> = { ok: 'good', warning: 'warn', broken: 'bad' };

export function checkupLines({ diagnoses }: Checkup, look: Look): string[] {
  const width = Math.max(...diagnoses.map(({ subject }) => oneLine(subject).length)) + 2;
  return diagnoses.flatMap(({ subject, status, message, fix }) =>
    hang(
      `${glyph(MARKS[status], look)} ${oneLine(subject).padEnd(width)}`,
      safe(fix ? `${message}\nFix: ${fix}` : message),
      look,
    ),
  );
}
