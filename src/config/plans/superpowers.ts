import { type Heading, type Outline, outlineOf, within } from './outline.js';
import { oneAfterAnother } from './plan.js';
import { entriesOf, type MarkdownReader, type Section, textAround } from './sections.js';

const labelOf = ({ text }: Heading): string | undefined => /^Task\s+(\d+(?:\.\d+)*[a-z]?)\b/i.exec(text)?.[1];

/** A plan of Superpowers: a heading "Task N" for each task. */
export const readSuperpowers: MarkdownReader = (source, whole) => {
  const { text } = source;
  const first = whole.headings.find(labelOf);
  if (!first) return undefined;
  const isTask = (heading: Heading) => heading.depth <= first.depth && labelOf(heading) !== undefined;
  const { headings, boxes } = withHiddenTasks(text, whole, isTask);

  const sections = headings.filter(isTask).map((task, index, tasks): Section => {
    const upToNext = { start: task.end, end: tasks[index + 1]?.start ?? text.length };
    // A heading between a task's steps comes from a file that the task quotes, and does not end the task.
    const lastStep = within(boxes, upToNext).findLast((box) => /^\W*Step\b/.test(box.text));
    const closing = within(headings, { ...upToNext, start: lastStep?.start ?? task.end }).find(
      ({ depth }) => depth <= task.depth,
    );
    const span = { start: task.start, end: closing?.start ?? upToNext.end };
    return { ...span, bodyStart: task.end, title: task.text, label: labelOf(task), boxes: within(boxes, span) };
  });
  const entries = oneAfterAnother(entriesOf(sections, source));
  return { format: 'Superpowers', entries, background: textAround(sections, text) };
};

/**
 * These plans quote whole Markdown files, often with one code fence inside another of the same length. The fences then
 * pair up wrongly, and hide what follows. So where the next task in the count is hidden, reading starts afresh there.
 */
function withHiddenTasks(text: string, outline: Outline, isTask: (heading: Heading) => boolean): Outline {
  const tasks = outline.headings.filter(isTask);
  const numbers = tasks.map((task) => Number.parseInt(labelOf(task) ?? '', 10));
  for (const [index, { end, depth }] of tasks.entries()) {
    const next = (numbers[index] ?? 0) + 1;
    const between = text.slice(end, tasks[index + 1]?.start);
    const found = numbers.includes(next) ? -1 : between.search(new RegExp(`^#{${depth}} Task ${next}:`, 'm'));
    if (found === -1) continue;
    const before = { start: 0, end: end + found };
    const rest = outlineOf(text, before.end);
    const headings = [...within(outline.headings, before), ...rest.headings];
    return withHiddenTasks(text, { headings, boxes: [...within(outline.boxes, before), ...rest.boxes] }, isTask);
  }
  return outline;
}
