import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { boxesIn, headingsIn, type Span, textOf } from './outline.js';
import { headingsTo, itemsIn, type MarkdownReader, sectionsAt, withoutRule } from './sections.js';

const NUMBER = /^(?:\*\*)?(\d+)\.[\d.]*(?:\*\*)?\s/;

/** OpenSpec's tasks.md: numbered headings, with boxes under them. */
export const readOpenSpec: MarkdownReader = (lines, file) => {
  const numbered = headingsIn(lines).filter(({ text }) => /^(\d+[.)]\s|phase\s+\d)/i.test(text));
  const isNamedSo = basename(file) === 'tasks.md';
  // Beside a proposal, the file is OpenSpec's even if its headings have no numbers.
  const isChange = isNamedSo && existsSync(join(dirname(file), 'proposal.md'));
  const depth = numbered.reduce((least, heading) => Math.min(least, heading.depth), numbered[0]?.depth ?? 2);
  const sections = sectionsAt(headingsTo(depth, lines), lines);
  const isNumbered =
    numbered.length > 0 &&
    sections.some(({ label }) => label) &&
    (isNamedSo || boxesIn(lines).some(({ text }) => NUMBER.test(text)));
  if (sections.length === 0 || !(isChange || isNumbered)) return undefined;
  return { format: 'OpenSpec', sections, isOrdered: true };
};

/** Kiro's tasks.md: numbered boxes. Its 2.1 belongs to its 2, whether or not it is indented. */
export const readKiro: MarkdownReader = (lines) => {
  const items = itemsIn(lines);
  if (!NUMBER.test(items[0]?.text ?? '')) return undefined;
  const spans: (Span & { label?: string; title: string })[] = [];
  for (const { start, end, text: title } of items) {
    const last = spans.at(-1);
    const label = NUMBER.exec(title)?.[1];
    if (last && label && last.label === label) last.end = end;
    else spans.push({ start, end, label, title });
  }
  const sections = spans.map((span) => {
    const own = lines.slice(span.start, span.end);
    return { ...span, body: withoutRule(textOf(own)), boxes: boxesIn(own) };
  });
  return { format: 'Kiro', sections, isOrdered: true };
};
