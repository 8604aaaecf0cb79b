import { basename } from 'node:path';
import type { Board } from '../../domain/board.js';
import { INBOX_KINDS, type InboxItem, type InboxKind } from '../../domain/inbox.js';
import type { Run } from '../../domain/run.js';
import { clip as clipText, diffSize, plural, some } from '../../domain/text.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';
import { clip, hang, table } from './layout.js';
import { glyph, type Look, type Mark } from './look.js';
import { commandLine, oneLine, safe, spelt } from './text.js';
import { dollars, facts, proofMark, tokens } from './words.js';

const SUMMARY_LENGTH = 300;
/** Items that are shown in full. A longer inbox has a line for each. */
const MOST_IN_FULL = 10;
const LINES_OF_A_KIND = 10;
const ID_LENGTH = 24;

const KINDS: Record<InboxKind, { heading: string; mark: Mark; count: (count: number) => string }> = {
  question: { heading: 'Questions', mark: 'warn', count: (count) => plural(count, 'question') },
  failed: { heading: 'Failed', mark: 'bad', count: (count) => `${count} failed` },
  stale: { heading: 'Stale', mark: 'warn', count: (count) => `${count} stale` },
  ready: { heading: 'Ready to land', mark: 'good', count: (count) => `${count} ready` },
};

interface Inbox {
  items: InboxItem[];
  /** The boards that the items belong to. */
  boards: Board[];
  running: Pick<Run, 'host' | 'waiting'>[];
  /** Where the user will type the next command. */
  cwd?: string;
  /** Every item in full, however many there are. */
  all?: boolean;
}

export function inboxLines({ items, boards, running, cwd, all }: Inbox, look: Look): string[] {
  const stranded = running.filter(({ waiting }) => waiting?.reason === 'host');
  const hosts = oneLine(some([...new Set(stranded.map(({ host }) => host))]));
  const away = stranded.length > 0 ? `, ${stranded.length} waiting for ${hosts}` : '';
  const going = running.length > 0 && `${plural(running.length, 'run')} still running${away}`;
  if (items.length === 0) return [facts('Nothing needs you.', going)];
  const groups = INBOX_KINDS.map((kind) => ({ ...KINDS[kind], items: items.filter((it) => it.kind === kind) })).filter(
    (group) => group.items.length > 0,
  );
  // A board's usage holds that of its items, and of its tasks that need nobody.
  const alone = items.filter(({ boardId }) => !boards.some(({ id }) => id === boardId));
  const total = [...boards, ...alone].map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const spent = facts(dollars(total), tokens(total));
  const counts = groups.map(({ count, items }) => count(items.length)).join(', ');
  const isBrief = !all && items.length > MOST_IN_FULL;
  return [
    ...groups.flatMap(({ heading, items }) => [
      look.paint('bold', heading),
      ...(isBrief ? [...briefLines(items, look), ''] : items.flatMap((item) => [...itemLines(item, look), ''])),
    ]),
    ...hang('', facts(counts, going, spent && `${spent} in all, with retries`), look),
    ...[
      ...mergesOfVerified(items, cwd),
      ...boards.flatMap(({ id }) => commandsFor(id, items)),
      ...(isBrief && items.some(({ kind }) => kind === 'question') ? ["gaffer retry RUN 'your answer'"] : []),
      ...(isBrief ? ['gaffer show RUN', 'gaffer inbox --all'] : []),
    ].map((line) => look.paint('cyan', `  ${line}`)),
  ];
}

/** The inbox covers every repository, and a merge only one. Work in a pull request is not for a merge. */
function mergesOfVerified(items: InboxItem[], cwd?: string): string[] {
  const repos = items
    .filter(({ verified, next }) => verified && next.startsWith('gaffer merge'))
    .map(({ repo }) => repo);
  return [...new Set(repos)].map((repo) =>
    commandLine('gaffer', 'merge', '--verified', ...(repo === cwd ? [] : ['--repo', repo])),
  );
}

/** The commands that see to several of a board's items at once. */
function commandsFor(board: string, items: InboxItem[]): string[] {
  // Work is merged on its own host.
  const own = items.filter((it) => it.boardId === board && !(it.host && it.kind === 'ready'));
  const count = (...kinds: InboxKind[]) => own.filter(({ kind }) => kinds.includes(kind)).length;
  return [
    ...(count('failed', 'stale') > 1 ? [`gaffer retry ${board}`] : []),
    ...(count('ready') > 1 ? [`gaffer merge ${board}`] : []),
  ];
}

/** A line for each of the first items: those that block the most, and then those that need reading. */
function briefLines(items: InboxItem[], look: Look): string[] {
  const sorted = items.toSorted(
    (a, b) => b.blocks.length - a.blocks.length || Number(!b.verified) - Number(!a.verified),
  );
  const rows = sorted.slice(0, LINES_OF_A_KIND).map((item) => {
    const { kind, taskId, repo, runId, boardId, host, title, message, blocks } = item;
    // A command that the line's end cut in half must not be pasted.
    const why = message.replace(/[^.]*: gaffer .*/s, '') || message;
    const about = facts(
      host && `on ${host}`,
      blocks.length > 0 && `blocks ${blocks.length}`,
      kind === 'ready' ? title : why,
    );
    return [
      `${glyph(markOf(item), look)} ${look.paint('bold', clipText(oneLine(taskId), ID_LENGTH))}`,
      look.paint('dim', runId ?? boardId ?? ''),
      look.paint('dim', clipText(oneLine(basename(repo)), ID_LENGTH)),
      clipText(oneLine(about), SUMMARY_LENGTH),
    ];
  });
  const rest = sorted.slice(LINES_OF_A_KIND);
  const verified = rest.filter((item) => item.verified).length;
  const more = `  … and ${rest.length} more${verified > 0 ? `, ${verified} of them verified` : ''}`;
  return [...table(rows).map((line) => clip(line, look)), ...(rest.length > 0 ? [look.paint('dim', more)] : [])];
}

const markOf = ({ kind, verified, proof }: InboxItem): Mark =>
  kind === 'ready' && !verified && proof ? 'warn' : KINDS[kind].mark;

function itemLines(item: InboxItem, look: Look): string[] {
  const { paint } = look;
  const { taskId, title, repo, runId, host, diff, usage, message, summary, proof, next } = item;
  const run = runId && `run ${runId}${host ? `, as it ended on ${host}` : ''}`;
  const about = facts(basename(repo), run, diff && diffSize(diff), dollars(usage) || tokens(usage));
  return [
    clip(`${glyph(markOf(item), look)} ${paint('bold', oneLine(taskId))}  ${oneLine(title)}`, look),
    clip(paint('dim', `  ${oneLine(about)}`), look),
    ...hang('  ', safe(message).trim(), look),
    ...(summary ? hang(paint('dim', '  Coder: '), clipText(oneLine(summary), SUMMARY_LENGTH), look) : []),
    ...(proof
      ? hang(`${paint('dim', '  Proof:')} ${glyph(proofMark(proof), look)} `, oneLine(proof.summary), look)
      : []),
    ...(item.gaps ? hang(paint('dim', '  Gaps: '), clipText(oneLine(item.gaps.join(' ')), SUMMARY_LENGTH), look) : []),
    ...(item.blocks.length > 0 ? hang(paint('dim', '  Blocks: '), oneLine(some(item.blocks, 10)), look) : []),
    paint('cyan', `  ${spelt(next)}`),
    ...(item.acceptable ? [paint('cyan', `  gaffer accept ${runId}`)] : []),
  ];
}
