import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';

export type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java';

const GRAMMARS: [extension: RegExp, grammar: string, Language][] = [
  [/\.[cm]?jsx?$/, 'javascript', 'javascript'],
  [/\.[cm]?ts$/, 'typescript', 'javascript'],
  [/\.tsx$/, 'tsx', 'javascript'],
  [/\.py$/, 'python', 'python'],
  [/\.go$/, 'go', 'go'],
  [/\.rs$/, 'rust', 'rust'],
  [/\.java$/, 'java', 'java'],
];

/** Deeper than this, walking a tree would overflow the stack. */
const DEEPEST = 800;

const grammarOf = (path: string) => GRAMMARS.find(([extension]) => extension.test(path));

export const languageOf = (path: string): Language | undefined => grammarOf(path)?.[2];

/** A node of tree-sitter's, copied out of its memory. Offsets are those of a JavaScript string. */
export class Node {
  readonly children: Node[] = [];
  readonly type: string;
  /** What it is to its parent, such as "body". */
  readonly field: string | null;
  readonly isNamed: boolean;
  readonly start: number;
  readonly end: number;
  readonly line: number;

  constructor(
    cursor: TreeSitter.TreeCursor,
    readonly source: string,
    readonly parent?: Node,
  ) {
    this.type = cursor.nodeType;
    this.field = cursor.currentFieldName;
    this.isNamed = cursor.nodeIsNamed;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.line = cursor.startPosition.row + 1;
    parent?.children.push(this);
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return this.type.endsWith('comment');
  }

  /** Its children, without punctuation, keywords and comments. */
  get parts(): Node[] {
    return this.children.filter((child) => child.isNamed && !child.isComment);
  }

  get ancestors(): Node[] {
    return this.parent ? [this.parent, ...this.parent.ancestors] : [];
  }

  child(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** Itself and all below it, in the order of the text. */
  descendants(found: Node[] = []): Node[] {
    found.push(this);
    for (const child of this.children) child.descendants(found);
    return found;
  }
}

export interface Parsed {
  path: string;
  language: Language;
  root: Node;
}

const require = createRequire(import.meta.url);
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let started: Promise<void> | undefined;

async function load(grammar: string): Promise<TreeSitter.Parser> {
  const { Parser, Language }: typeof TreeSitter = require('@vscode/tree-sitter-wasm');
  started ??= Parser.init();
  await started;
  const file = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

/** Undefined for a language that Gaffer does not parse, and for a file that is nested too deeply. */
export async function parse(path: string, source: string): Promise<Parsed | undefined> {
  const [, grammar, language] = grammarOf(path) ?? [];
  if (!grammar || !language) return undefined;
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(source);
  if (!tree) return undefined;
  const cursor = tree.walk();
  const copy = (node: Node, depth: number): boolean => {
    if (!cursor.gotoFirstChild()) return true;
    do {
      if (depth > DEEPEST || !copy(new Node(cursor, source, node), depth + 1)) return false;
    } while (cursor.gotoNextSibling());
    return cursor.gotoParent();
  };
  try {
    const root = new Node(cursor, source);
    return copy(root, 0) ? { path, language, root } : undefined;
  } finally {
    cursor.delete();
    tree.delete();
  }
}
