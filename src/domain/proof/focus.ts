// Runners have no common way to be told which tests to run. All of them run only the files that are there.
import { declaredIn } from './declarations.js';

const MOST_RELATED = 3;

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
const stemOf = (path: string): string => path.slice(folderOf(path).length).replace(/\.\w+$/, '');
const declaresTests = (path: string, text: string): boolean => declaredIn(path, text).length > 0;

/** For each changed file, one of the test files that seems to be about it. */
export function relatedTests(changed: string[], tests: Map<string, string>): string[] {
  const related = new Set<string>();
  for (const path of changed) {
    if (related.size === MOST_RELATED) break;
    const own = stemOf(path);
    const stem = /^(?:index|mod|__init__)$/.test(own) ? stemOf(folderOf(path).slice(0, -1)) || own : own;
    const signs = [
      (test: string) => test === path,
      (test: string) => path.endsWith('.go') && folderOf(test) === folderOf(path),
      (test: string) => stemOf(test).replace(/^test_|[._-]?(?:tests?|spec)$/i, '') === stem,
      (_: string, text: string) => text.includes(stem),
    ];
    for (const sign of signs) {
      const found = [...tests].find(([test, text]) => sign(test, text) && declaresTests(test, text));
      if (!found) continue;
      related.add(found[0]);
      break;
    }
  }
  return [...related];
}

/** Some files that may have assertions: those that declare tests before helpers, scripts and Rust's other files. */
export function likelyTests(tests: Map<string, string>, most: number): string[] {
  const declaring: string[] = [];
  for (const [path, text] of tests) if (declaring.length < most && declaresTests(path, text)) declaring.push(path);
  return [...new Set([...declaring, ...tests.keys()])].slice(0, most);
}

/** The test files that `wanted` can do without. `needed` are texts, such as commands, that may name a file. */
export function focusOn(wanted: string[], tests: Map<string, string>, needed: string[]): string[] {
  const named = [...needed, ...wanted.map((path) => tests.get(path) ?? '')].join('\n');
  const words = new Set([...(named.match(/[\w.-]+/g) ?? []), ...(named.match(/\w+/g) ?? [])]);
  // The tests of a Go package share their helpers without a word.
  const packages = new Set(wanted.filter((path) => path.endsWith('.go')).map(folderOf));
  const isNeeded = (path: string) =>
    wanted.includes(path) ||
    words.has(path.slice(folderOf(path).length)) ||
    (/\.(?:py|java)$/.test(path) && words.has(stemOf(path))) ||
    packages.has(folderOf(path)) ||
    (path.endsWith('.rs') && !/(?:^|\/)tests\/\w+\.rs$/.test(path));
  return [...tests].filter(([path, text]) => !isNeeded(path) && declaresTests(path, text)).map(([path]) => path);
}
