// Tests as their source declares them. This says which file a name belongs to, and stands in where a log has no names.
import { rustTests } from './rust.js';

export interface Declared {
  file: string;
  /** A function's name, or a title, which may hold placeholders. */
  title: string;
  body: string;
  skipped: boolean;
}

/** Each matches from the start of the line that names a test. */
const JS =
  /^(?<indent>[ \t]*)(?:await |t\.)*(?<how>x?(?:it|test)(?:\.(?:only|skip|todo|failing|fails|concurrent|serial))*)(?:\.each\([^\n]*\))?\(\s*(['"`])(?<title>(?:(?!\3)[^\\\n]|\\.)+)\3/gm;
const PYTHON = /^(?<how>(?:[ \t]*@.*\n)*)(?<indent>[ \t]*)(?:async )?def (?<title>test\w*)/gm;
const GO = /^(?<indent>)func (?<title>(?:Test(?!Main\b)|Example|Fuzz)\w*)\(/gm;

const JAVA =
  /^(?<how>(?:[ \t]*@(?!Test\b).*\n)*[ \t]*@(?:Parameterized)?Test\b(?:.*\n(?:[ \t]*@.*\n)*)??)(?<indent>[ \t]*)(?:public )?void (?<title>\w+)/gm;
const PATTERNS: Record<string, RegExp> = { py: PYTHON, go: GO, java: JAVA };

const SKIPS = /^x|skip|todo|fail|expectedFailure|@Disabled|@Ignore/;
const SKIPS_AT_ONCE =
  /^.*\{ *(?:skip|todo): *(?:true|['"])|^.*[{:]\s*(?:t\.Skip\w*|pytest\.skip|self\.skipTest|t\.skip)\(/;

export const mayDeclareTests = (file: string): boolean => /\.(?:[cm]?[jt]sx?|py|go|rs|java)$/.test(file);

export function declaredIn(file: string, source: string): Declared[] {
  if (file.endsWith('.rs')) return rustTests(source).map((test) => ({ file, ...test }));
  const pattern = PATTERNS[file.slice(file.lastIndexOf('.') + 1)] ?? JS;
  if (!mayDeclareTests(file)) return [];
  return [...source.matchAll(pattern)].map(
    ({ 0: opening, index, groups: { indent = '', title = '', how = '' } = {} }) => {
      const rest = blockFrom(source, index + opening.length, indent);
      const skipped = SKIPS.test(how) || SKIPS_AT_ONCE.test(rest);
      return { file, title: title.replace(/\\(.)/g, '$1'), body: how + rest, skipped };
    },
  );
}

/** The rest of a line, and all below it that is indented further, closes a bracket, or is a comment among those. */
function blockFrom(source: string, from: number, indent: string): string {
  const comments = `(?:[ \\t]*(?://|#)[^\\n]*\\n[\\r\\n]*)+[ \\t]{${indent.length + 1}}`;
  const next = new RegExp(`\\n(?=[ \\t]{0,${indent.length}}[^\\s)}])(?!${comments})`, 'g');
  next.lastIndex = from;
  return source.slice(from, next.exec(source)?.index).replace(/(?:\n[\s)};]*)+$/, '');
}

/** Whether a runner's name for a test, with its suites or its module before it, is exactly this one's. */
export const isNamed = ({ title }: Declared, name: string): boolean =>
  name === title || name.endsWith(` ${title}`) || name.endsWith(`::${title}`) || name.endsWith(`.${title}`);

const PLACEHOLDER = /\$\{[^}]*\}|%[a-z#]|\$\w+/;

/** Whether the name is of a case or a subtest of this one. */
export function isCaseOf({ title }: Declared, name: string): boolean {
  if (!PLACEHOLDER.test(title)) return [`${title}[`, `${title}/`, `${title} > `].some((start) => name.includes(start));
  const fixed = title.split(PLACEHOLDER).filter((part) => part.trim());
  return fixed.length > 0 && fixed.every((part) => name.includes(part));
}

const COMMENT = /\s(?:\/\/|#).*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""/g;
const NOTHING =
  /^(?:pass|\.\.\.|return|(?:self\.)?assert(?:True|\.ok|!)?\(?true\)?|expect\(true\)\.toBe\(true\))?[})]*$/i;

/** Whether a test has nothing in it that could fail. */
export function isEmpty(test: Declared): boolean {
  const text = essenceOf({ ...test, body: test.body.replace(COMMENT, '') });
  const heading = (test.file.endsWith('.py') ? /^[^:]*:/ : /^[^{]*[\w)>]\{/).exec(text);
  return heading !== null && NOTHING.test(text.slice(heading[0].length));
}

/** A body without its layout, and without the name that a Rust function's body starts with. */
export const essenceOf = ({ body, title }: Declared): string =>
  body
    .replace(`fn ${title}`, 'fn')
    .replace(/['`]/g, '"')
    .replace(/[\s;]+|,(?=\s*[)\]}])/g, '');
