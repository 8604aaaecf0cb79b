import { asLine } from '../domain/text.js';

const LONGEST_TITLE = 120;
const LONGEST_SLUG = 32;

/** One printable line, cut to a length that suits a commit's subject or a table. */
export function asTitle(text: string): string {
  const line = asLine(text).trim();
  const characters = [...line.slice(0, 4 * LONGEST_TITLE)];
  return characters.length > LONGEST_TITLE ? `${characters.slice(0, LONGEST_TITLE - 1).join('')}…` : line;
}

/** The first line that says something, without a heading's marks. */
export function titleOf(prompt: string): string {
  const lines = prompt.replace(/^<!--.*?-->/s, '').split('\n');
  const first = lines.find((line) => /[\p{L}\p{N}]/u.test(line)) ?? prompt;
  return asTitle(first.replace(/^\s*#{1,6}\s/, '')).replace(/ #+$/, '') || 'Untitled';
}

/** The same text always gives the same id, so that starting it twice joins one run. */
export function idOf(prompt: string): string {
  const plain = titleOf(prompt).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = (plain.match(/[a-z0-9]+/g) ?? ['task']).join('-');
  const slug = words.length > LONGEST_SLUG ? words.slice(0, LONGEST_SLUG).replace(/-[^-]*$/, '') : words;
  return `${slug}-${fnv1a(prompt)}`;
}

/** The workflow sandbox has no node:crypto. */
function fnv1a(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
