export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

/** A text without what an editor may change unasked: spaces at line ends, the kind of space, the form of accents. */
export const wording = (text: string): string =>
  text
    .normalize()
    .replace(/\p{Zs}/gu, ' ')
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');

export const short = (commit: string): string => commit.slice(0, 7);

/** The first few of many: "a, b, c and 4 more". */
export const some = (items: string[], most = 5): string =>
  items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');

/** Users' text as a piece of a path or a branch name. Not unique. */
export const slug = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(0, 40)
    .replace(/^-|-$/g, '') || 'x';

export const diffSize = ({
  files,
  insertions,
  deletions,
}: Record<'files' | 'insertions' | 'deletions', number>): string =>
  `${plural(files, 'file')}, +${insertions} -${deletions}`;

const quoted = (word: string) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export const shellLine = (...words: string[]): string => words.map(quoted).join(' ');

/** Each stretch of white space and control characters becomes one space. */
export const asLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');
