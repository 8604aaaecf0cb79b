import { readTexts } from '../../git/files.js';
import type { Git } from '../../git/git.js';
import { languageOf, parse } from '../../syntax/parse.js';

/** A tracked file that has the symbol as a whole word, and that `counts`. A comment or a string is no symbol. */
export async function findSymbol(git: Git, commit: string, symbol: string, counts = (_file: string) => true) {
  const found = await git.list(['grep', '-z', '-l', '-I', '-w', '-F', '-e', symbol, commit, '--'], { answers: [1] });
  for (const file of found.map((it) => it.slice(commit.length + 1)).filter(counts)) {
    if (!languageOf(file) || (await hasInCode(git, commit, file, symbol))) return file;
  }
  return undefined;
}

async function hasInCode(git: Git, commit: string, path: string, symbol: string): Promise<boolean> {
  const [id = ''] = await git.resolve(`${commit}:${path}`);
  const file = { name: path, mode: '', id };
  const text = (await readTexts(git, [file]))(file);
  const parsed = text === id ? undefined : await parse(path, text);
  if (!parsed) return true;
  const prose = parsed.root
    .descendants()
    .filter((it) => it.isComment || /string_(?:content|fragment)$|_text$/.test(it.type));
  const word = new RegExp(`(?<!\\w)${symbol.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}(?!\\w)`, 'g');
  return [...text.matchAll(word)].some(({ index }) => !prose.some(({ start, end }) => start <= index && index < end));
}
