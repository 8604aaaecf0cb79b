import { createReadStream, existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { Counts } from '../domain/check.js';
import { cargo, nextest, RUNNERS, type Runner } from './runners.js';
import { MESSAGE_LENGTH, Tally } from './tally.js';

/** A piece of a log. Matches that start at `end` or later belong to the next piece. */
interface Piece {
  text: string;
  end: number;
}

const PIECE_BYTES = 2 ** 20;
/** More than any summary or failure needs, so that none is torn between two pieces. */
const LOOKAHEAD = 2 ** 14;

/** What the runners' summaries in a log add up to. Undefined when it has none. */
export async function readLog(path: string): Promise<Tally | undefined> {
  if (!existsSync(path)) return undefined;
  const readers = RUNNERS.map((runner) => new RunnerReader(runner));
  for await (const piece of piecesOf(path)) for (const reader of readers) reader.read(piece);

  const found = readers.filter((reader) => reader.finish());
  if (found.length === 0) return undefined;
  // nextest passes on the cargo summary of each test that it runs.
  const repeated = found.some(({ runner }) => runner === nextest) ? cargo : undefined;
  const sum = new Tally();
  for (const { tally } of found.filter(({ runner }) => runner !== repeated)) {
    sum.add(tally.counts);
    for (const test of tally.failing) sum.remember(test);
  }
  return sum;
}

class RunnerReader {
  readonly tally = new Tally();
  #latest: Counts | undefined;
  #found = false;

  constructor(readonly runner: Runner) {}

  read(piece: Piece): void {
    const { summary, start, counts, failures, messageEnd } = this.runner;
    const marks = [...matches(piece, summary), ...(start ? matches(piece, start) : [])];
    for (const { match, pattern } of marks.sort((a, b) => a.match.index - b.match.index)) {
      if (!start || pattern === start) this.finish();
      if (pattern === summary) this.#latest = counts(match[0]);
    }

    for (const pattern of failures) {
      if (this.tally.full) return;
      for (const { match } of matches(piece, pattern)) {
        const from = match.index + match[0].length;
        const [message = ''] = piece.text.slice(from, from + MESSAGE_LENGTH).split(messageEnd, 1);
        this.tally.remember({ name: match[1] ?? '', message });
      }
    }
  }

  /** Counts the run that has just ended, and says whether there has been any. */
  finish(): boolean {
    if (this.#latest) this.tally.add(this.#latest);
    this.#found ||= this.#latest !== undefined;
    this.#latest = undefined;
    return this.#found;
  }
}

function* matches({ text, end }: Piece, pattern: RegExp): Generator<{ match: RegExpExecArray; pattern: RegExp }> {
  for (const match of text.matchAll(pattern)) {
    if (match.index >= end) return;
    yield { match, pattern };
  }
}

async function* piecesOf(path: string): AsyncGenerator<Piece> {
  let unread = '';
  for await (const chunk of createReadStream(path, { encoding: 'utf8', highWaterMark: PIECE_BYTES })) {
    unread += chunk;
    if (unread.length < PIECE_BYTES) continue;
    const limit = unread.length - LOOKAHEAD;
    const cut = unread.lastIndexOf('\n', limit) + 1 || limit;
    const own = plain(unread.slice(0, cut));
    unread = unread.slice(cut);
    yield { text: own + plain(unread), end: own.length };
  }
  const text = plain(unread);
  yield { text, end: text.length };
}

const plain = (text: string): string =>
  (text.includes('\x1b') ? stripVTControlCharacters(text) : text).replaceAll('\r\n', '\n');
