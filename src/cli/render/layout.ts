import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import type { Look } from './look.js';

/** Cuts a line to the terminal. The last column stays free, since some terminals wrap as soon as it is filled. */
export function clip(line: string, { columns }: Look): string {
  if (stringWidth(line) < columns) return line;
  const [start] = wrapAnsi(line, Math.max(columns - 2, 2), { hard: true, wordWrap: false, trim: false }).split('\n');
  return `${start}…`;
}

/** Wraps text after a lead, with its later lines in line with the first. Paths and links are never broken. */
export function hang(lead: string, text: string, { columns }: Look): string[] {
  const indent = stringWidth(lead);
  const lines = (Number.isFinite(columns) ? wrapAnsi(text, Math.max(columns - indent - 1, 10)) : text).split('\n');
  return lines.map((line, index) => `${index === 0 ? lead : ' '.repeat(indent)}${line}`.trimEnd());
}

/** Lines up cells in columns. The cells must have been made safe already. */
export function table(rows: string[][]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
  }
  const padded = (cell: string, column: number) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}
