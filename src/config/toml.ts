import { parse, TomlError } from 'smol-toml';
import { pasteDamage } from './text-file.js';
import { invalid, type KeyPath, type Locate, quoted } from './validate.js';

export function parseToml(text: string, file: string): { value: unknown; locate: Locate } {
  try {
    return { value: parse(text), locate: (path) => [file, ...lineOf(text, path)].join(':') };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const problem = error.message.replace(/^Invalid TOML document: |\n.*/gs, '');
    const line = text.split('\n')[error.line - 1] ?? '';
    const isUnquoted = /^[^=]*=\s*[^\s"'[{]/.test(line) && !problem.includes('redefine');
    const fix = pasteDamage(line) ?? (isUnquoted ? 'Put text and durations in quotes.' : '');
    throw invalid(`${file}:${error.line}`, `not valid TOML at ${quoted(line.trim())}: ${problem}. ${fix}`.trim());
  }
}

/** The parser keeps no positions, so look for the line that comes closest to the key. There may be none. */
function lineOf(text: string, path: KeyPath): number[] {
  const counts = new Map<string, number>();
  let section: KeyPath = [];
  let closest = { depth: 0, line: [] as number[] };
  for (const [index, line] of text.split('\n').entries()) {
    const [, brackets, header] = /^\s*(\[\[?)\s*([\w-]+)\s*\]/.exec(line) ?? [];
    const key = /^\s*([\w.-]+)\s*=/.exec(line)?.[1];
    if (header) {
      counts.set(header, (counts.get(header) ?? -1) + 1);
      section = brackets === '[[' ? [header, counts.get(header) ?? 0] : [header];
    }
    const here = [...section, ...(key?.split('.') ?? [])];
    if (here.length > closest.depth && here.every((part, depth) => part === path[depth])) {
      closest = { depth: here.length, line: [index + 1] };
    }
  }
  return closest.line;
}
