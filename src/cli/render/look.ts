import { styleText } from 'node:util';
import type { Mark } from '../../domain/words.js';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Paint = (style: Style, text: string) => string;

/** All that rendering knows of its surroundings. */
export interface Look {
  paint: Paint;
  /** Infinity when the output is not a terminal. */
  columns: number;
  now: number;
}

export const painter = (colours: boolean): Paint =>
  colours ? (style, text) => text && styleText(style, text, { validateStream: false }) : (_, text) => text;

const MARKS = {
  good: ['green', '✓'],
  bad: ['red', '✗'],
  warn: ['yellow', '!'],
  none: ['dim', '·'],
} as const;

export type { Mark };

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

export const styleOf = (mark: Mark): Style => (mark === 'busy' ? 'cyan' : MARKS[mark][0]);

export const glyph = (mark: Mark, { paint, now }: Look): string =>
  paint(styleOf(mark), mark === 'busy' ? SPINNER.charAt(Math.floor(now / 100) % SPINNER.length) : MARKS[mark][1]);
