// Rust keeps its unit tests inside the source files, so there the tests' part of a file is told apart item by item.
import type { Graft } from './manifests.js';

/** A function, module or the like, with its attributes. */
interface Item {
  text: string;
  /** The same text, in which no comment or literal can be mistaken for code. */
  masked: string;
  start: number;
}

const COMMENT_OR_LITERAL = /\/\/[^\n]*|\/\*.*?\*\/|\bb?r(#*)".*?"\1|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'/gsu;

const TEST = /#\[(?:\w+::)*(?:test|rstest|test_case)\b/;
const ONLY_IN_TESTS = /#\[cfg\((?:all\([^()]*?)?\btest\b/;

/** A documentation comment is part of the item below it. Other comments lie between items. */
const mask = (source: string): string =>
  source.replace(COMMENT_OR_LITERAL, (text) => (/^\/(?!\/\/)/.test(text) ? ' ' : '_').repeat(text.length));

function itemsIn(source: string, masked = mask(source)): Item[] {
  const items: Item[] = [];
  let depth = 0;
  let from = 0;
  for (const { 0: mark, index } of masked.matchAll(/\}\s*;|[()[\]{};]/g)) {
    if ('([{'.includes(mark)) depth++;
    else if (mark !== ';') depth--;
    if (depth > 0 || mark === ')') continue;
    const end = index + mark.length;
    const start = end - masked.slice(from, end).trimStart().length;
    if (mark === ']' && !masked.startsWith('#!', start)) continue;
    items.push({ text: source.slice(start, end), masked: masked.slice(start, end), start });
    from = end;
  }
  return items;
}

const headOf = ({ masked }: Item): string => masked.split('{', 1).join();
const isForTests = (item: Item): boolean => TEST.test(headOf(item)) || ONLY_IN_TESTS.test(headOf(item));

/** Such as "mod tests". */
const kindAndName = (item: Item): string =>
  /\b(?:mod|fn|struct|enum|const|static|macro_rules!)\s+\w+/.exec(headOf(item))?.[0] ?? item.text;

/** The part of a source file that exists only for its tests. */
export const testPartOf = (source: string): string =>
  source.includes('test')
    ? itemsIn(source)
        .filter(isForTests)
        .map(({ text }) => text)
        .join('\n')
    : '';

/** The test functions of a source file, at any depth of modules. */
export function rustTests(source: string, masked = mask(source)): { title: string; body: string; skipped: boolean }[] {
  return itemsIn(source, masked).flatMap((item) => {
    const head = headOf(item);
    const title = TEST.test(head) && /\bfn\s+(\w+)/.exec(head)?.[1];
    if (title) return [{ title, body: item.text, skipped: /#\[ignore\b/.test(head) }];
    const inner = (text: string) => text.slice(head.length + 1, -1);
    return /\bmod\s+\w+\s*$/.test(head) ? rustTests(inner(item.text), inner(item.masked)) : [];
  });
}

/** Each of the tests' items keeps its place, since a macro must come before its uses. */
export const graftRust: Graft = (code, tests) => {
  if (testPartOf(code) === testPartOf(tests)) return code;
  const wanted = itemsIn(tests).filter(isForTests);
  let grafted = '';
  let from = 0;
  for (const item of itemsIn(code).filter(isForTests)) {
    const index = wanted.findIndex((other) => kindAndName(other) === kindAndName(item));
    grafted += code.slice(from, item.start) + (index === -1 ? '' : wanted.splice(index, 1)[0]?.text);
    from = item.start + item.text.length;
  }
  return grafted + code.slice(from) + wanted.map(({ text }) => `\n${text}\n`).join('');
};
