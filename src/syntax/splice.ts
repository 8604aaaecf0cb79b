import type { Node, Parsed } from './parse.js';

/** Text to put in the place of a stretch of a file. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const inserting = (at: number, text: string): Splice => ({ start: at, end: at, text });

export const replacing = ({ start, end }: Node, text: string): Splice => ({ start, end, text });

/** Jest reads its settings for a file only from the first comment. */
const PREAMBLE = /^\ufeff?((?:#!.*\n)?(?:\s*\/\*[\s\S]*?\*\/)?)/;

/** The file with splices that do not overlap. Those at one place keep their order. */
export function spliced({ path, root: { source } }: Parsed, splices: Splice[]): string {
  let [text, from] = ['', 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    text += source.slice(from, splice.start) + splice.text;
    from = splice.end;
  }
  text += source.slice(from);
  // What is put in is not well typed, and the tests are to judge it, not the compiler.
  return /\.[cm]?[jt]sx?$/.test(path) ? text.replace(PREAMBLE, '$1// @ts-nocheck\n') : text;
}
