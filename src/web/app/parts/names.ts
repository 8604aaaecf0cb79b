// How repositories and tasks are named on a screen.
import { slug } from '../../../domain/text.js';

export const lastPart = (path: string): string => path.split('/').findLast(Boolean) ?? path;

/** As much of a path's end as tells it from the others. */
export function distinctEnd(path: string, all: string[]): string {
  const endOf = (whole: string, parts: number) => whole.split('/').filter(Boolean).slice(-parts).join('/');
  const others = all.filter((other) => endOf(other, Infinity) !== endOf(path, Infinity));
  let parts = 1;
  while (others.some((other) => endOf(other, parts) === endOf(path, parts))) parts++;
  return endOf(path, parts);
}

/** An id that Gaffer made up says nothing new: it is a kind of run, the start of the title, or both, and a hash. */
export function isGiven({ id, title }: { id: string; title: string }): boolean {
  if (/^review-[0-9a-f]{7}-[0-9a-f]{7}$/.test(id)) return false;
  const [, words] = /^(?:plan-)?([a-z0-9-]+)-[0-9a-f]{8}$/.exec(id) ?? [];
  if (words === undefined) return true;
  const own = slug(title).toLowerCase();
  return !(['task', 'merge', own].includes(words) || (own.length > 32 && words.length > 16 && own.startsWith(words)));
}
