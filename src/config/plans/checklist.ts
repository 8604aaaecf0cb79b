import { idOf } from '../task-naming.js';
import { isTicked, within } from './outline.js';
import { type PlanEntry, paragraphs } from './plan.js';
import { type MarkdownReader, textAround, ticks, uniqueIds } from './sections.js';

/** Any other Markdown with checkboxes. Each outermost box is a task, and none waits for another. */
export const readChecklist: MarkdownReader = ({ file, text }, { headings, boxes }) => {
  const tops = boxes.filter(({ nested }) => !nested);
  if (tops.length === 0) return undefined;
  const unique = uniqueIds();
  const entries = tops.map((box): PlanEntry => {
    const [title = ''] = box.text.split('\n');
    const below = text.slice(text.indexOf(title, box.markAt + 2) + title.length, box.end);
    const heading = headings.findLast(({ start }) => start < box.start);
    return {
      id: unique(idOf(title)),
      title,
      body: paragraphs(unindented(below), heading && heading.depth > 1 ? `It is listed under "${heading.text}".` : ''),
      needs: [],
      state: isTicked(box) ? 'finished' : '-~'.includes(box.mark) ? 'dropped' : 'open',
      file,
      finish: () => ticks(within(boxes, box).filter((it) => it === box || it.mark === ' ')),
    };
  });
  return { format: 'checklist', entries, background: textAround(tops, text) };
};

function unindented(text: string): string {
  const indent = /^[ \t]*(?=\S)/m.exec(text)?.[0] ?? '';
  return text.replaceAll(`\n${indent}`, '\n');
}
