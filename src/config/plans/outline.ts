// The lines of a Markdown plan: which are headings, which are boxes, and which are only shown.
import MarkdownIt from 'markdown-it';
import { inMiB, LIMITS } from '../../domain/limits.js';
import { frontMatterOf } from '../front-matter.js';
import { lineAt } from '../text-file.js';
import { invalid, nestedTooDeep, tooMany } from '../validate.js';
import type { PlanFile } from './plan.js';

/** The lines from `start` up to `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

export interface Heading extends Span {
  depth: number;
  text: string;
  under?: Heading;
}

/** A checkbox. Its span takes in what is indented under it. */
export interface Box extends Span {
  /** The rest of its line. */
  text: string;
  /** What is between the brackets, and its offset in the file. */
  mark: string;
  markAt: number;
  /** Kiro puts a star after the box of a step that may be left out. */
  optional: boolean;
  /** Whether it lies under another box. */
  nested: boolean;
  under?: Heading;
}

export interface Line {
  text: string;
  heading?: Heading;
  box?: Box;
  /** Whether it is in a code block, a comment or a quotation. */
  shown?: boolean;
}

// Wider than GFM's task lists, which know neither other marks nor untidy spaces. "[P]" is a label of spec-kit's.
const BOX = /^([^\p{L}[`]*\[)(\s{0,3}(?:[^\s\d\]P]\uFE0F?|WIP|TODO)?\s{0,3})\](?![(:,.])(\*(?=\s))?\s*/u;
const BULLET = /^\s*([-*+]|\d+[.)])\s/;

// Of the parsers tried, this one takes linear time. Each level of a list costs it two.
const parser = new MarkdownIt('commonmark', { maxNesting: 2 * LIMITS.nesting + 2 });
parser.core.ruler.enableOnly('block');

export const isTicked = ({ mark }: Pick<Box, 'mark'>): boolean => /[x✓✔✅]/iu.test(mark);

export const boxesIn = (lines: Line[]): Box[] => lines.flatMap(({ box }) => box ?? []);
export const headingsIn = (lines: Line[]): Heading[] => lines.flatMap(({ heading }) => heading ?? []);
export const textOf = (lines: Line[]): string => lines.map(({ text }) => text).join('\n');

/** Whether a line holds an open box anywhere, even where it is not taken for one. */
export function looksOpen({ text }: Line): boolean {
  const mark = boxIn(text)?.mark;
  return mark === undefined ? /\[\s\]|☐/.test(text.replace(/`[^`]*`/g, '')) : !isTicked({ mark });
}

function boxIn(line: string) {
  const [whole, opening = '', mark = '', star] = BOX.exec(line) ?? [];
  // Outside a list, "[a]" is more likely a footnote.
  if (!whole || !(BULLET.test(line) || /^[\sxX]+$/.test(mark))) return undefined;
  return { text: line.slice(whole.length), mark, column: opening.length, optional: Boolean(star) };
}

/** One entry for each line of the file. Those of the front matter are blank. */
export function outlineOf({ file, text }: PlanFile): Line[] {
  if (Buffer.byteLength(text) > LIMITS.taskBytes) {
    throw invalid(file, `a Markdown plan is over the limit of ${inMiB(LIMITS.taskBytes)}. Split it.`);
  }
  const written = text.split('\n');
  const count = written.filter((line) => BOX.test(line)).length;
  if (count > LIMITS.planBoxes) throw tooMany(file, `${count.toLocaleString('en')} boxes`, LIMITS.planBoxes);

  const { bodyStart, above } = frontMatterOf(text);
  const top = bodyStart && lineAt(text, bodyStart);
  const lines = written.map((line, at): Line => ({ text: at < top && line !== above ? '' : line }));
  const itemEnds = readBlocks(file, lines);
  let offset = 0;
  let outerEnd = 0;
  let under: Heading | undefined;
  for (const [start, line] of lines.entries()) {
    const found = !line.shown && boxIn(line.text);
    const end = itemEnds.get(start) ?? start + 1;
    const words = found && (found.text || textOf(lines.slice(start + 1, Math.min(start + 2, end))).trim());
    if (found && words) {
      line.box = { ...found, text: words, start, end, markAt: offset + found.column, nested: start < outerEnd, under };
      outerEnd = Math.max(outerEnd, end);
    }
    if (line.heading) {
      while (under && under.depth >= line.heading.depth) under = under.under;
      under = Object.assign(line.heading, { under });
    }
    offset += (written[start]?.length ?? 0) + 1;
  }
  return lines;
}

/** Marks the headings and what is only shown. Answers with the end of each list item, by its first line. */
function readBlocks(file: string, lines: Line[]): Map<number, number> {
  const tokens = parser.parse(withPairedFences(lines.map(({ text }) => tidied(text))).join('\n'), {});
  const itemEnds = new Map<number, number>();
  for (const [at, { type, tag, map, level, content }] of tokens.entries()) {
    const [start = 0, end = 0] = map ?? [];
    const line = lines[start];
    if (!map || !line) continue;
    if (level > 2 * LIMITS.nesting) throw nestedTooDeep(`${file}:${start + 1}`);
    if (type === 'list_item_open') itemEnds.set(start, end);
    if (type === 'heading_open' && !line.shown) {
      line.heading = { start, end, depth: Number(tag[1]), text: tokens[at + 1]?.content.replaceAll('**', '') ?? '' };
    }
    const isComment = type === 'html_block' && content.trimStart().startsWith('<!--') && content.includes('-->');
    if (type === 'fence' || type === 'blockquote_open' || isComment) {
      for (const within of lines.slice(start, end)) within.shown = true;
    }
  }
  return itemEnds;
}

/** A line as its writer meant it. Only the parser sees this, and only line numbers come back from it. */
function tidied(line: string): string {
  const plain = line.replace(/\p{Zs}/gu, ' ');
  const lacksBullet = boxIn(plain) && !BULLET.test(plain) && !/^\s*[#<>]/.test(plain);
  // A tag such as <summary> takes in all up to a blank line. A declaration ends with its own.
  return lacksBullet ? plain.replace(/^\s*/, '$&- ') : plain.replace(/^(\s*)<(?=[a-z/])/i, '$1<!x');
}

/**
 * Plans quote whole Markdown files, one fence inside another of the same length, and some forget to close one. Either
 * would hide the tasks that follow. A fence that names a language can only open, so the outermost pairs can be told.
 */
function withPairedFences(lines: string[]): string[] {
  const open: { at: number; marks: string }[] = [];
  const pairs: Span[] = [];
  const unfenced = lines.map((line, at) => {
    const [, lead = '', marks, language] = /^(\s*(?:[-*+] |\d+\. )?)(`{3,}(?=[^`]*$)|~{3,})\s*(\S?)/.exec(line) ?? [];
    if (!marks) return line;
    const last = open.at(-1);
    if (last && !marks.startsWith(last.marks)) return `${lead}.`;
    if (last && !language) {
      open.pop();
      while ((pairs.at(-1)?.start ?? -1) > last.at) pairs.pop();
      pairs.push({ start: last.at, end: at });
    } else open.push({ at, marks });
    return `${lead}.`;
  });
  const kept = new Set(pairs.flatMap(({ start, end }) => [start, end]));
  return unfenced.map((line, at) => (kept.has(at) ? (lines[at] ?? line) : line));
}
