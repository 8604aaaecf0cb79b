import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import prettyMs from 'pretty-ms';
import type { Run } from '../../domain/run.js';
import { clip as shorten } from '../../domain/text.js';
import { clip, table } from './layout.js';
import { type Look, styleOf } from './look.js';
import { oneLine } from './text.js';
import { dollars, elapsed, outcomeMark } from './words.js';

const NAME_LENGTH = 24;
const TITLE_ROOM = 15;

const HEADS = ['RUN', 'TASK', 'REPO', 'STATUS', 'REASON', 'STARTED', 'TIME', 'COST', 'TITLE'];
/** A narrow terminal does without these, in this order, until there is room for the title. */
const SPARE = ['REPO', 'STARTED', 'REASON'];

export function runTable(runs: Run[], look: Look): string[] {
  const heads = HEADS.map((head) => look.paint('dim', head));
  const name = (text: string) => oneLine(shorten(text, Math.min(NAME_LENGTH, Math.ceil(look.columns / 7))));
  const rows = runs.map((run) => [
    oneLine(run.id),
    name(run.task.id),
    name(basename(run.repo)) || '-',
    statusCell(run, look),
    run.outcome?.reason ?? '-',
    `${prettyMs(Math.max(1000, look.now - Date.parse(run.startedAt)), { compact: true })} ago`,
    elapsed(run, look.now),
    dollars(run.usage) || '-',
    oneLine(run.task.title),
  ]);
  const without = (spare: string[]) =>
    table([heads, ...rows].map((row) => row.filter((_, column) => !spare.includes(HEADS[column] ?? ''))));
  let lines = without([]);
  for (let count = 1; count <= SPARE.length && titleColumn(lines) + TITLE_ROOM >= look.columns; count++) {
    lines = without(SPARE.slice(0, count));
  }
  return lines.map((line) => clip(line, look));
}

const titleColumn = ([heads = '']: string[]): number => stripVTControlCharacters(heads).indexOf('TITLE');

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
