import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { within } from './outline.js';
import { oneAfterAnother } from './plan.js';
import { entriesOf, type MarkdownReader, type Section, sectionsAt, textAround } from './sections.js';

const NUMBER = /^(?:\*\*)?(\d+)\.(\d+\.?)*(?:\*\*)?\s/;

/** OpenSpec's tasks.md: numbered headings, with boxes under them. */
export const readOpenSpec: MarkdownReader = (source, outline) => {
  const numbered = outline.headings.filter(({ text }) => /^(\d+[.)]\s|phase\s+\d)/i.test(text));
  const isNamedSo = basename(source.file) === 'tasks.md';
  // Beside a proposal, the file is OpenSpec's even if its headings have no numbers.
  const isChange = isNamedSo && existsSync(join(dirname(source.file), 'proposal.md'));
  const depth = numbered.length > 0 ? Math.min(...numbered.map((heading) => heading.depth)) : 2;
  const sections = sectionsAt(depth, source, outline);
  const isNumbered =
    numbered.length > 0 &&
    sections.some(({ label }) => label) &&
    (isNamedSo || outline.boxes.some(({ text }) => NUMBER.test(text)));
  if (sections.length === 0 || !(isChange || isNumbered)) return undefined;
  const entries = oneAfterAnother(entriesOf(sections, source));
  return { format: 'OpenSpec', entries, background: textAround(sections, source.text) };
};

/** Kiro's tasks.md: numbered boxes. Its 2.1 belongs to its 2, whether or not it is indented. */
export const readKiro: MarkdownReader = (source, { boxes }) => {
  const tops = boxes.filter(({ nested }) => !nested);
  if (!NUMBER.test(tops[0]?.text ?? '')) return undefined;
  const spans: Omit<Section, 'boxes'>[] = [];
  for (const { start, end, text } of tops) {
    const last = spans.at(-1);
    const label = NUMBER.exec(text)?.[1];
    if (last && label && last.label === label) last.end = end;
    else spans.push({ start, end, bodyStart: start, label, title: text.split('\n', 1).join('') });
  }
  const sections = spans.map((span) => ({ ...span, boxes: within(boxes, span) }));
  const entries = oneAfterAnother(entriesOf(sections, source));
  return { format: 'Kiro', entries, background: textAround(sections, source.text) };
};
