import { basename } from 'node:path';
import prettyMs from 'pretty-ms';
import type { Run } from '../../domain/run.js';
import { clip as shorten } from '../../domain/text.js';
import { clip, table } from './layout.js';
import { type Look, styleOf } from './look.js';
import { oneLine } from './text.js';
import { dollars, elapsed, outcomeMark } from './words.js';

const NAME_LENGTH = 24;

export function runTable(runs: Run[], look: Look): string[] {
  const heads = ['RUN', 'TASK', 'REPO', 'STATUS', 'REASON', 'STARTED', 'TIME', 'COST', 'TITLE'].map((head) =>
    look.paint('dim', head),
  );
  const rows = runs.map((run) => [
    oneLine(run.id),
    oneLine(shorten(run.task.id, NAME_LENGTH)),
    oneLine(shorten(basename(run.repo), NAME_LENGTH)) || '-',
    statusCell(run, look),
    run.outcome?.reason ?? '-',
    `${prettyMs(Math.max(1000, look.now - Date.parse(run.startedAt)), { compact: true })} ago`,
    elapsed(run, look.now),
    dollars(run.usage) || '-',
    oneLine(run.task.title),
  ]);
  return table([heads, ...rows]).map((line) => clip(line, look));
}

/** A run's status once it has ended, and its phase until then. */
function statusCell({ outcome, phase, waiting, state, supersededBy }: Run, { paint }: Look): string {
  if (!outcome) return paint('cyan', waiting ? `${phase}, waiting` : phase);
  if (supersededBy) return paint('dim', `${outcome.status}, retried`);
  const isOver = state === 'discarded' || (state === 'landed' && outcome.status !== 'already_done');
  if (isOver) return paint('dim', `${outcome.status}, ${state}`);
  if (outcome.status === 'shipped' && (state === 'stale' || state === 'failed'))
    return paint('yellow', `shipped, ${state}`);
  return paint(styleOf(outcomeMark(outcome)), outcome.status);
}
