import prettyMs from 'pretty-ms';
import { type Board, type BoardTask, everyTask, type PlannedTask, tally } from '../../domain/board.js';
import type { Wait, Warning } from '../../domain/events.js';
import { succeeded } from '../../domain/outcome.js';
import { plural, short, clip as shorten, some } from '../../domain/text.js';
import { clip, hang, table } from '../render/layout.js';
import { glyph, type Look, type Mark, styleOf } from '../render/look.js';
import { commandLine, oneLine } from '../render/text.js';
import { dollars, duration, facts, isUnverified, tokens } from '../render/words.js';

const HEADS = ['  TASK', 'STATUS', 'TIME', 'COST', 'RUN', 'TITLE'];
const ID_LENGTH = 32;

const WAITS: Partial<Record<Wait['reason'], string>> = {
  rate_limit: 'rate-limited',
  pull_request: 'watching CI',
  merge_queue: 'in line',
};

export function boardHeader({ id, name, base, deliver, jobs, tasks, whole, warnings }: Board, look: Look): string[] {
  const from = `from ${base.ref} at ${short(base.commit)}`;
  const about = facts(
    id,
    plural(tasks.length, 'task'),
    `${plural(jobs, 'coder')} at once`,
    `delivery: ${whole ? 'one pull request' : deliver}`,
    from,
  );
  return [
    ...hang('', look.paint('bold', oneLine(name)), look),
    ...hang('', look.paint('dim', oneLine(about)), look),
    ...warningLines(
      warnings.filter((warning) => !isLate(warning)),
      look,
    ),
    '',
  ];
}

/** The other warnings are known at the start. */
const isLate = ({ kind }: Warning): boolean => kind === 'not_marked';

const warningLines = (warnings: Warning[], look: Look): string[] =>
  warnings.flatMap(({ message }) => hang(`${glyph('warn', look)} `, oneLine(message), look));

const needsReading = (task: BoardTask): boolean => isUnverified(task) && task.state !== 'discarded';

function unverifiedAmong(tasks: BoardTask[]): Warning[] {
  const named = tasks.filter(needsReading).map(({ id, reason }) => `${id} (${reason})`);
  return named.length > 0 ? [{ kind: 'unverified', message: `Shipped, but not verified: ${some(named)}.` }] : [];
}

/** Every task, why those that did not succeed did not, and what to type next. */
export function boardReport(board: Board, look: Look): string[] {
  const tasks = everyTask(board);
  const failed = tasks.filter((task) => ['bad', 'warn'].includes(markOfTask(task)));
  const unrun = (task: BoardTask) => task.status === 'stopped' && !task.runId && board.stopped;
  // The message of a task that shipped has the link to its pull request.
  const linked =
    board.deliver === 'pr' ? (board.whole ? [board.whole] : tasks).filter(({ status }) => succeeded(status)) : [];
  const reasons = [...linked, ...failed.filter((task) => !unrun(task))].flatMap((task) =>
    hang(`${glyph(markOfTask(task), look)} `, oneLine(`${task.id}: ${task.message}`), look),
  );
  reasons.push(...warningLines([...unverifiedAmong(tasks), ...board.warnings.filter(isLate)], look));
  const live = ['attach', 'stop'].map((verb) => [verb, board.id]);
  const next = board.phase === 'ended' ? afterwards(board) : live;
  return [
    ...taskTable(tasks, look),
    '',
    ...(reasons.length > 0 ? [...reasons, ''] : []),
    ...hang('', summary(board, look), look),
    ...next.map((words) => look.paint('cyan', `  ${commandLine('gaffer', ...words)}`)),
  ];
}

function afterwards(board: Board): string[][] {
  const tasks = everyTask(board);
  const those = (...states: BoardTask['state'][]) => tasks.filter(({ state }) => states.includes(state));
  const firstRun = those('failed').find(({ runId }) => runId)?.runId;
  // Retrying the board answers no question, and so starts nothing that waits for one, or for work that was given up.
  const stuck = new Set(those('question', 'discarded').map(({ id }) => id));
  const canResume = those('failed', 'stale', 'waiting', 'blocked').some(
    ({ blockedBy = [] }) => !blockedBy.some((id) => stuck.has(id)),
  );
  const ready = board.deliver === 'pr' ? [] : those('ready');
  const isMixed = ready.some(isUnverified) && ready.some(({ reason }) => reason === 'verified');
  return [
    ...those('question').map(({ id, runId }) => ['retry', runId ?? id, 'your answer']),
    ...(firstRun ? [['show', firstRun]] : []),
    ...(canResume ? [['retry', board.id]] : []),
    ...(isMixed ? [['merge', '--verified', board.id]] : []),
    ...(ready.length > 0 ? [['merge', board.id]] : []),
  ];
}

/** One frame of a live board. It always fits the terminal: running tasks come first, then failures, then the next. */
export function liveBoard(board: Board, hint: string, look: Look, rows: number): string[] {
  const room = Math.max(1, rows - 5);
  const urgency = ({ status }: BoardTask) => ['busy', 'bad', 'warn', 'none', 'good'].indexOf(markOf(status));
  const tasks = everyTask(board);
  const shown = new Set(tasks.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, room));
  const hidden = tasks.length - shown.size;
  return [
    ...taskTable(
      tasks.filter((task) => shown.has(task)),
      look,
    ),
    hidden > 0 ? look.paint('dim', `  and ${hidden} more`) : '',
    clip(summary(board, look), look),
    clip(look.paint('dim', hint), look),
  ].slice(-Math.max(1, rows - 1));
}

/** Where a task stands, in a word or two. */
export function standingOf({ status, state, phase, round, waiting, host }: BoardTask): string {
  const saysMore = status === 'shipped' ? state !== 'ready' : ['question', 'landed', 'discarded'].includes(state);
  if (!phase) return saysMore && status !== 'already_done' ? `${status}, ${state}` : status;
  const waits =
    waiting && (WAITS[waiting.reason] ?? (waiting.reason === 'host' && host ? `${oneLine(host)} away` : 'waiting'));
  return [phase, round && round > 1 && `round ${round}`, waits].filter(Boolean).join(', ');
}

export function boardTable(boards: Board[], look: Look): string[] {
  const heads = ['BOARD', 'STATUS', 'STARTED', 'TASKS', 'FROM'].map((head) => look.paint('dim', head));
  const rows = boards.map(({ id, phase, startedAt, tasks, name }) => [
    id,
    phase,
    `${prettyMs(Math.max(1000, look.now - Date.parse(startedAt)), { compact: true })} ago`,
    counts(tasks, look),
    oneLine(name),
  ]);
  return table([heads, ...rows]).map((line) => clip(line, look));
}

export function planTable(tasks: PlannedTask[], look: Look): string[] {
  const heads = ['#', 'TASK', 'STATUS', 'NEEDS', 'TITLE'].map((head) => look.paint('dim', head));
  const rows = tasks.map(({ id, status, needs, title }, index) => [
    String(index + 1),
    idCell(id),
    look.paint(styleOf(markOf(status)), status),
    oneLine(some(needs, 3)) || '-',
    oneLine(title),
  ]);
  const notes = tasks
    .filter(({ message }) => message)
    .flatMap(({ id, status, message }) => hang(`${glyph(markOf(status), look)} `, oneLine(`${id}: ${message}`), look));
  const { pending = 0, already_done = 0 } = tally(tasks);
  return [
    ...table([heads, ...rows]).map((line) => clip(line, look)),
    '',
    ...(notes.length > 0 ? [...notes, ''] : []),
    `${pending} to do, ${already_done} already done. Nothing was started.`,
  ];
}

function taskTable(tasks: BoardTask[], look: Look): string[] {
  const mark = (task: BoardTask) => (needsReading(task) ? 'warn' : markOfTask(task));
  const rows = tasks.map((task) => [
    `${glyph(mark(task), look)} ${idCell(task.id)}`,
    look.paint(styleOf(mark(task)), standingOf(task)),
    timeOf(task, look.now) || '-',
    dollars(task.usage) || '-',
    oneLine(task.runId ?? '-'),
    oneLine(task.title),
  ]);
  return table([HEADS.map((head) => look.paint('dim', head)), ...rows]).map((line) => clip(line, look));
}

const counts = (tasks: BoardTask[], { paint }: Look): string =>
  Object.entries(tally(tasks))
    .map(([status, count]) => paint(styleOf(markOf(status)), `${count} ${status}`))
    .join(', ');

function summary(board: Board, look: Look): string {
  const cutShort = board.stopped === 'terminated' ? 'Terminated' : board.phase === 'ended' ? 'Stopped' : 'Stopping';
  const { usage } = board;
  return facts(
    board.stopped && cutShort,
    counts(everyTask(board), look),
    timeOf(board, look.now),
    dollars(usage),
    tokens(usage),
  );
}

const idCell = (id: string): string => oneLine(shorten(id, ID_LENGTH));

const timeOf = ({ startedAt, endedAt }: Pick<BoardTask, 'startedAt' | 'endedAt'>, now: number): string =>
  startedAt ? duration((endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt)) : '';

function markOfTask({ state, status }: BoardTask): Mark {
  if (state === 'landed' || state === 'discarded') return state === 'landed' ? 'good' : 'none';
  return status === 'shipped' && state !== 'ready' ? 'warn' : markOf(status);
}

function markOf(status: string): Mark {
  if (succeeded(status)) return 'good';
  if (status === 'running' || status === 'pending') return status === 'running' ? 'busy' : 'none';
  return ['unresolved', 'stopped', 'blocked'].includes(status) ? 'warn' : 'bad';
}
