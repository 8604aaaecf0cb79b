import type { Look, Style } from './look.js';
import { spelt } from './text.js';

const STYLES: [RegExp, Style][] = [
  [/^(diff |index |--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

/** A patch for a terminal. Control characters are spelt out rather than dropped, since they are part of the change. */
export function patchLines(patch: string, { paint }: Look): string[] {
  const lines = spelt(patch.replaceAll('\r\n', '\n')).replace(/\n$/, '').split('\n');
  return lines.map((line) => {
    const style = STYLES.find(([start]) => start.test(line))?.[1];
    return style ? paint(style, line) : line;
  });
}
