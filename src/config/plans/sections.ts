// What the Markdown formats share: a task is a stretch of the file, and is finished when its boxes are ticked.
import type { PlanFormat } from '../../domain/task.js';
import { type Box, boxesIn, type Heading, headingsIn, type Line, type Span, textOf } from './outline.js';
import type { Plan, PlanEntry } from './plan.js';

export interface Section extends Span, Pick<PlanEntry, 'title' | 'body' | 'formerId' | 'isIndependent'> {
  /** The default is made of the plan's name and the label, or else the title. */
  id?: string;
  /** What the plan calls it, such as the 2 of "Phase 2". */
  label?: string;
  /** The boxes that must be ticked. */
  boxes: Box[];
  isCancelled?: boolean;
}

/** Answers with nothing for a file of another shape. */
export type MarkdownReader = (
  lines: Line[],
  file: string,
) => (Pick<Plan, 'isOrdered' | 'notes'> & { format: PlanFormat; sections: Section[] }) | undefined;

const NO_WORK =
  /^\P{L}*(definition of (done|ready)|DoD|quality gates|(acceptance|success|exit|completion) (criteria|metrics|validation)|(self-|final )?(review|validation|verification|quality assurance) checklist)\P{L}*(\(.*)?$/iu;

/** Whether a heading is that of a checklist by which the work is judged. */
const isNoWork = (heading: string): boolean => heading.length < 100 && NO_WORK.test(heading);

/** The outermost such heading above a box. */
export const noWorkAbove = ({ under }: Box | Heading): Heading | undefined =>
  under && (noWorkAbove(under) ?? (isNoWork(under.text) ? under : undefined));

/** The outermost boxes that are work. */
export function itemsIn(lines: Line[]): Box[] {
  const outermost = boxesIn(lines).filter(({ nested }) => !nested);
  // Under a deeper heading, criteria may be all that describes a feature.
  const items = outermost.filter((box) => {
    const heading = noWorkAbove(box);
    return !heading || (heading.depth > 2 && !/definition|DoD/i.test(heading.text));
  });
  return items.length > 0 ? items : outermost;
}

export const headingsTo = (depth: number, lines: Line[]): Heading[] =>
  headingsIn(lines).filter((heading) => heading.depth <= depth);

export const numberIn = (title: string): string | undefined =>
  /^(?:phase\s+)?(\d+(?:\.\d+)*[a-z]?|N(?=:))\b/i.exec(title)?.[1];

/** Cuts the file at these headings. Every part with a box is a task, whatever it is called, unless it is no work. */
export function sectionsAt(headings: Heading[], lines: Line[], labelOf = numberIn): Section[] {
  const cuts = [{ start: 0, end: 0, text: '' }, ...headings];
  return cuts.flatMap(({ start, end: bodyStart, text }, index) => {
    const end = cuts[index + 1]?.start ?? lines.length;
    const boxes = boxesIn(lines.slice(start, end));
    const label = labelOf(text);
    const isWork = (label !== undefined && /^task/i.test(text)) || (boxes[0] && (label || !isNoWork(text)));
    const body = withoutRule(textOf(lines.slice(bodyStart, end)));
    return isWork ? { start, end, title: text || (boxes[0]?.text ?? ''), body, label, boxes } : [];
  });
}

export const sectionsByLine = (sections: Section[], lines: Line[]): Map<Line, Section> =>
  new Map(sections.flatMap((section) => lines.slice(section.start, section.end).map((line) => [line, section])));

export const withoutRule = (text: string): string => text.trimEnd().replace(/\n\n---$/, '');

/** Answers with the id that it is given, and with a number after one that it was given before. */
export function uniqueIds(): (id: string) => string {
  const counts = new Map<string, number>();
  return (id) => {
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    return count > 1 ? `${id}~${count}` : id;
  };
}
