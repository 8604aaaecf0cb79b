// Gaffer usually writes with its user's own token, so the author does not tell its comments from that person's.

const BODY_LENGTH = 65_536;
const MARK = '<!-- gaffer';

/** A comment's or a review's body, with an invisible `key` by which it is found again. */
export const marked = (text: string, key = ''): string => clipped(`${MARK} ${key} -->\n${text}`);

export const hasKey = (body: string | null | undefined, key: string): boolean =>
  !!body?.startsWith(`${MARK} ${key} -->`);

/** Only at the very start: a person's reply may quote the mark. */
export const isOwn = (body: string | null | undefined): boolean => !!body?.startsWith(MARK);

export const clipped = (text: string, length = BODY_LENGTH): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;

/** GitHub acts on plain text too: it notifies `@someone`, and closes `fixes #1`. A zero-width space breaks those up. */
export const withoutReferences = (text: string): string =>
  text.replace(/@(?=\w)|#(?=\d)|\bGH(?=-\d)|:(?=\/\/)/gi, '$&\u200b');
