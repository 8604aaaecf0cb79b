/** Every control character but tab and newline, half a surrogate pair, and the marks that reorder text. */
const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;

/** An underscore inside a word, and an ampersand that starts no entity, mean nothing and so stay readable. */
const MARKUP = /[\\`*[\]<|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|^[#>+=-]|#$/gu;

/** The Temporal UI would typeset `--repo` with a dash, `./...` with an ellipsis, and `(c)` as a sign. */
const TYPESET = /(?<=-)-|(?<=\.\.)\.|(?<=\((?:c|r|tm))\)/gi;

/** Anyone's text as one line of Markdown that shows just that text, in a paragraph, heading, list or table. */
export const inline = (text: string): string =>
  text
    .replace(/\s/g, ' ')
    .replace(INVISIBLE, '')
    .replace(/ +/g, ' ')
    .trim()
    .replace(MARKUP, '\\$&')
    .replace(TYPESET, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

/** Anyone's text as a code block that it cannot close. */
export function fenced(text: string, language = ''): string {
  const body = text.replace(INVISIBLE, '').replace(/\n$/, '');
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** Temporal allows a summary 400 bytes of JSON, and no character takes more than four once it is escaped. */
const LONGEST_SUMMARY = 96;

/** Anyone's text as the summary of a workflow, an activity or a timer. */
export function summary(text: string): string {
  const characters = [...text];
  return inline(characters.length > LONGEST_SUMMARY ? `${characters.slice(0, LONGEST_SUMMARY - 1).join('')}…` : text);
}
