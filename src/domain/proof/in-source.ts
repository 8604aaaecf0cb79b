// Tests that lie inside source files, in Python's docstrings and in Vitest's `if (import.meta.vitest)`.
import type { Graft } from './manifests.js';

export interface InSource {
  /** The file's tests, and nothing else of it. */
  partOf(source: string): string;
  graft: Graft;
}

const VITEST = /^if \(import\.meta\.vitest\) \{(?:.*\};?$|[\s\S]*?^\})/gm;

const vitest: InSource = {
  partOf: (source) => (source.match(VITEST) ?? []).join('\n'),
  graft: (code, tests) =>
    vitest.partOf(code) === vitest.partOf(tests) ? code : `${code.replace(VITEST, '')}\n${vitest.partOf(tests)}\n`,
};

const DOCSTRING = /(?<=^[ \t]*)[rR]?("""|''')[\s\S]*?\1/gm;
const EXAMPLE = /^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>> |"""|'''|\r?$)).*)*/gm;

const examplesIn = (text: string): string[] =>
  (text.match(EXAMPLE) ?? []).map((example) => example.replace(/"""|'''|^[ \t]+|\r/gm, ''));

/** Each docstring, by the definition that it follows and by how many of that name came before. */
function docstringsIn(source: string): Map<string, { text: string; at: number }> {
  const found = new Map<string, { text: string; at: number }>();
  let from = 0;
  for (const { 0: text, index: at } of source.matchAll(DOCSTRING)) {
    const definitions = [...source.slice(from, at).matchAll(/^[ \t]*(?:async def|def|class) (\w+)/gm)];
    let owner = definitions.at(-1)?.[1] ?? '';
    while (found.has(owner)) owner += "'";
    found.set(owner, { text, at });
    from = at + text.length;
  }
  return found;
}

const doctests: InSource = {
  partOf: (source) => [...docstringsIn(source).values()].flatMap(({ text }) => examplesIn(text)).join('\n'),
  /** A definition gets the other side's docstring where that has an example which `code` has nowhere. */
  graft(code, tests) {
    const [kept, wanted] = [new Set(examplesIn(code)), docstringsIn(tests)];
    return [...docstringsIn(code)].reduceRight((grafted, [owner, { text, at }]) => {
      const other = wanted.get(owner)?.text ?? '';
      const isWhole = examplesIn(other).every((example) => kept.has(example));
      return isWhole ? grafted : grafted.slice(0, at) + other + grafted.slice(at + text.length);
    }, code);
  },
};

export function inSourceOf(path: string, versions: string): InSource | undefined {
  if (path.endsWith('.py')) return versions.includes('>>> ') ? doctests : undefined;
  return /\.[cm]?[jt]sx?$/.test(path) && versions.includes('import.meta.vitest') ? vitest : undefined;
}
