import type { Heading } from './outline.js';
import { type MarkdownReader, sectionsAt } from './sections.js';

const labelOf = (title = ''): string | undefined => /^Task\s+(\d+(?:\.\d+)*[a-z]?)\b/i.exec(title)?.[1];

/** A plan of Superpowers: a heading "Task N" for each task. */
export const readSuperpowers: MarkdownReader = (lines) => {
  const first = lines.find(({ heading }) => labelOf(heading?.text))?.heading;
  if (!first) return undefined;
  const cuts: Heading[] = [];
  let task: Heading | undefined;
  for (const { heading, box } of lines) {
    if (heading && heading.depth <= first.depth && labelOf(heading.text)) task = heading;
    if (heading && heading.depth <= (task ?? first).depth) cuts.push(heading);
    // A heading between a task's steps comes from a file that the task quotes, and does not end the task.
    if (task && /^\W*Step\b/.test(box?.text ?? '')) cuts.length = cuts.lastIndexOf(task) + 1;
  }
  const sections = sectionsAt(cuts, lines, labelOf);
  // A checklist may have a heading such as "Task 1 leftovers".
  const tasks = sections.filter(({ label }) => label);
  const isChance = 2 * tasks.length <= sections.length && !/^Task\s+\S+\s*[:.–—-]/i.test(first.text);
  return isChance ? undefined : { format: 'Superpowers', sections, isOrdered: true };
};
