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

const CLOSING =
  /\b[cfri](?=(?:los|ix|esolv|mplement|eopen)[a-z]{0,3}:?\s+(?:issues?\s+)?\S{0,200}?(?:[#!]|GH-|(?:issues|work_items)\/)\d)/gi;
const SKIPPING =
  /\[(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])|\bskip(?=-checks:)|\*\*\*NO(?=_CI)/gi;
const REFERENCE = /@(?=\w)|[#!](?=\d)|\bGH(?=-\d)|:(?=\/\/)/gi;
const DRAFT = /^\s*[[(]?[wd](?=(?:ip|raft)[:\])])/i;

/** A zero-width space after each match leaves the text as it looks, and a forge no longer knows it. */
const broken = (text: string, pattern: RegExp): string => text.replace(pattern, '$&\u200b');

/**
 * For a block of code. `fixes #7` works even there on GitLab, and on any forge once a squash has made the body a
 * commit's message. So does `[skip ci]`.
 */
export const withoutCommands = (text: string): string => broken(broken(text, CLOSING), SKIPPING);

/** Anyone's text, such that it closes no issue, notifies nobody, skips no CI and makes no pull request a draft. */
export const plainText = (text: string): string => [REFERENCE, SKIPPING, DRAFT].reduce(broken, text);
