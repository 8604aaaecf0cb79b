import type { Counts } from '../domain/check.js';
import { cargo, nextest, RUNNERS, type Runner } from './runners.js';
import { MESSAGE_LENGTH, TestTally } from './tally.js';

/** What one runner said. Some name their failures and count nothing. */
export interface Reading {
  tally: TestTally;
  counted: boolean;
}

/** A piece of the output. Matches that start at `end` or later belong to the next piece. */
interface Piece {
  text: string;
  end: number;
}

const PIECE_LENGTH = 2 ** 18;
/** More than any summary or failure needs, so that none is torn between two pieces. */
const LOOKAHEAD = 2 ** 14;

/** One command's output, read as it arrives, for every runner that may have written it. */
export class Output {
  readonly #readers = RUNNERS.map((runner) => new RunnerReader(runner));
  #unread = '';

  write(text: string): void {
    this.#unread += text;
    if (this.#unread.length < PIECE_LENGTH) return;
    const limit = this.#unread.length - LOOKAHEAD;
    this.#read(this.#unread.lastIndexOf('\n', limit) + 1 || limit);
  }

  end(): Reading[] {
    this.#read(this.#unread.length);
    const found = this.#readers.filter((reader) => reader.finish());
    // nextest passes on the cargo summary of each test that it runs.
    const repeated = found.some(({ runner }) => runner === nextest) ? cargo : undefined;
    return found.filter(({ runner }) => runner !== repeated);
  }

  #read(end: number): void {
    for (const reader of this.#readers) reader.read({ text: this.#unread, end });
    this.#unread = this.#unread.slice(end);
  }
}

class RunnerReader implements Reading {
  readonly tally = new TestTally();
  counted = false;
  #latest: Counts | undefined;
  #found = false;

  constructor(readonly runner: Runner) {}

  read(piece: Piece): void {
    this.#count(piece);
    for (const status of ['passed', 'skipped'] as const) {
      for (const pattern of this.runner[status] ?? []) {
        for (const { match } of matches(piece, pattern)) this.tally.list(status, match.groups?.name ?? '');
      }
    }
    for (const pattern of this.runner.failures) {
      if (this.tally.full) return;
      for (const { match } of matches(piece, pattern)) {
        const from = match.index + match[0].length;
        const [message = ''] = piece.text.slice(from, from + MESSAGE_LENGTH).split(this.runner.messageEnd, 1);
        this.tally.remember({ name: match[1] ?? '', message });
      }
    }
  }

  /** Counts the run that has just ended, and says whether there has been any. */
  finish(): boolean {
    if (this.#latest && (this.counted || !this.runner.verbose)) {
      this.tally.add(this.#latest);
      this.counted = true;
    }
    this.#latest = undefined;
    return this.#found;
  }

  #count(piece: Piece): void {
    const { summary, start, counts, verbose } = this.runner;
    this.counted ||= verbose?.test(piece.text) ?? false;
    const marks = [...matches(piece, summary), ...(start ? matches(piece, start) : [])];
    for (const { match, pattern } of marks.sort((a, b) => a.match.index - b.match.index)) {
      if (!start || pattern === start) this.finish();
      if (pattern === summary) this.#latest = counts?.(match[0]);
      this.#found ||= pattern === summary;
    }
  }
}

function* matches({ text, end }: Piece, pattern: RegExp): Generator<{ match: RegExpExecArray; pattern: RegExp }> {
  for (const match of text.matchAll(pattern)) {
    if (match.index >= end) return;
    yield { match, pattern };
  }
}
