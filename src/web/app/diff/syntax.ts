import { refractor } from 'refractor';
import docker from 'refractor/docker';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';
import { lastPart } from '../parts/names.js';
import { spelt } from '../parts/text.js';
import type { Line } from './files.js';

for (const language of [docker, jsx, toml, tsx]) refractor.register(language);
refractor.alias({ javascript: ['mjs', 'cjs'], typescript: ['mts', 'cts'], rust: 'rs', c: 'h', cpp: ['cc', 'hpp'] });

/** A grammar can take very long over one minified line. */
const LONGEST_COLOURED = 500;

export interface Token {
  text: string;
  /** The grammar's names for it, as classes. */
  kinds?: string;
}

type Syntax = ReturnType<typeof refractor.highlight>['children'][number];

/** Each line's tokens. The old and the new text are read apart, so that a string or comment can span lines. */
export function tokensOf(path: string, lines: Line[]): Token[][] {
  const language = lastPart(path).split('.').at(-1)?.toLowerCase() ?? '';
  const coloured = new Map<Line, Token[] | undefined>();
  for (const side of refractor.listLanguages().includes(language) ? (['old', 'new'] as const) : []) {
    const own = lines.filter((line) => line[side] && line.text.length <= LONGEST_COLOURED);
    const rows: Token[][] = [[]];
    const text = own.map((line) => spelt(line.text)).join('\n');
    for (const node of refractor.highlight(text, language).children) collect(node, rows);
    for (const [index, line] of own.entries()) coloured.set(line, rows[index]);
  }
  return lines.map((line) => coloured.get(line) ?? [{ text: spelt(line.text) }]);
}

function collect(node: Syntax, rows: Token[][], kinds?: string): void {
  if (node.type === 'element') {
    const own = [node.properties.className].flat().slice(1);
    for (const child of node.children) collect(child, rows, own.map((kind) => `is-${kind}`).join(' '));
  } else if (node.type === 'text') {
    for (const [index, text] of node.value.split('\n').entries()) {
      if (index > 0) rows.push([]);
      if (text) rows.at(-1)?.push({ text, kinds });
    }
  }
}
