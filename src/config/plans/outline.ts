import { fromMarkdown } from 'mdast-util-from-markdown';
import { frontMatterOf } from './front-matter.js';

type Root = ReturnType<typeof fromMarkdown>;
type Nodes = Root | Root['children'][number];

export interface Span {
  start: number;
  end: number;
}

export interface Heading extends Span {
  depth: number;
  text: string;
}

/** A list item that begins with a checkbox. Its span takes in what is indented under it. */
export interface Box extends Span {
  /** Its first paragraph, after the box. */
  text: string;
  /** The character between the brackets, and where that is. */
  mark: string;
  markAt: number;
  /** Kiro puts a star after the box of a step that may be left out. */
  optional: boolean;
  /** Whether it lies under another box. */
  nested: boolean;
}

/** The headings and checkboxes of a Markdown file, without those that code, comments and quotations only show. */
export interface Outline {
  headings: Heading[];
  boxes: Box[];
}

const BOX = /^((?:[-*+]|\d+[.)])\s+\[)([ xX~/-])\](\*(?=\s))?\s+(?=\S)/;

export const isTicked = ({ mark }: Box): boolean => mark.toLowerCase() === 'x';

export const within = <T extends Span>(items: T[], { start, end }: Span): T[] =>
  items.filter((item) => item.start >= start && item.start < end);

/** Reads `text` from an offset on, by default from the end of its front matter. */
export function outlineOf(text: string, from = frontMatterOf(text).bodyStart): Outline {
  const outline: Outline = { headings: [], boxes: [] };
  const spanOf = (node?: Nodes): Span => ({
    start: from + (node?.position?.start.offset ?? 0),
    end: from + (node?.position?.end.offset ?? 0),
  });

  function visit(node: Nodes, nested: boolean): void {
    if (node.type === 'blockquote' || !('children' in node)) return;
    const span = spanOf(node);
    if (node.type === 'heading') {
      const words = text.slice(spanOf(node.children[0]).start, spanOf(node.children.at(-1)).end);
      outline.headings.push({ ...span, depth: node.depth, text: words.replaceAll('**', '') });
    }
    const first = node.type === 'listItem' ? text.slice(span.start, spanOf(node.children[0]).end) : '';
    const [box, opening = '', mark = '', star] = BOX.exec(first) ?? [];
    if (box) {
      const markAt = span.start + opening.length;
      outline.boxes.push({ ...span, text: first.slice(box.length), mark, markAt, optional: !!star, nested });
    }
    for (const child of node.children) visit(child, nested || !!box);
  }

  visit(fromMarkdown(text.slice(from)), false);
  return outline;
}
