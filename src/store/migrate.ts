// Brings what earlier releases stored up to date, as it is read. Nothing is rewritten on disk.
import { join } from 'node:path';
import type { LedgerEntry } from '../domain/board-ledger.js';
import type { Landable } from '../domain/merge.js';
import { FORMAT, type Spec, type TaskJob } from '../domain/spec.js';
import { LineReader } from '../files/lines.js';
import type { Home } from './home.js';
import type { IssueRecord } from './watch-folder.js';

/** Format 1 had one shape for every kind of run, and stored a merge as a review. */
type Format1 = Omit<Spec & TaskJob, 'format' | 'mode' | 'workRoot' | 'builtOn'> & {
  format: 1;
  mode: 'task' | 'review' | 'plan';
  workRoot?: string;
  builtOn?: string[];
  batch?: Landable[];
};

export function migratedSpec(stored: Spec | Format1, home: Home): Spec {
  if (stored.format !== 1) return stored;
  // A pull request then published its base, whether that was named or not.
  const baseNamed = stored.config.deliver === 'pr';
  const spec = { ...stored, baseNamed, format: FORMAT, workRoot: stored.workRoot ?? home.path('work') } as const;
  if (stored.mode === 'task') return { ...spec, mode: 'task', builtOn: stored.builtOn ?? builtOn(stored, home) };
  if (stored.config.deliver !== 'merge') return spec as Spec;
  return {
    ...spec,
    mode: 'merge',
    batch: stored.batch ?? settled(stored),
    left: [],
    retry: undefined,
    board: undefined,
  };
}

/** Version 0.1 did not store what a board's task was built on, but its board's log tells. */
function builtOn({ board, task, config }: Format1, home: Home): string[] {
  if (!board || config.deliver !== 'branch') return [];
  const entries = [...new LineReader<LedgerEntry>(join(home.path('boards', board.id), 'tasks.jsonl')).read()];
  return task.needs.flatMap((need) => entries.find((it) => it.task === need && it.result)?.result?.runId ?? []);
}

/** `gaffer settle --merge` made a run that went on from the one whose work it was to land. */
const settled = ({ retry, task, start, config }: Format1): Landable[] => [
  {
    runId: retry?.of ?? '',
    taskId: task.id,
    commit: start,
    squash: config.squash === true,
  },
];

/** Version 0.2 watched only GitHub, and stored its ids as numbers. */
export function migratedIssue({ number, ...record }: IssueRecord & { number?: number }): IssueRecord {
  if (number === undefined) return record;
  const { shown, question } = record;
  return {
    ...record,
    id: String(number),
    task: `GH-${number}`,
    shown: shown && { ...shown, comment: String(shown.comment) },
    question: question && { ...question, comment: question.comment?.toString() },
  };
}
