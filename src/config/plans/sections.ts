// What the Markdown formats share: a task is a stretch of the file, and is finished when its boxes are ticked.
import { basename, dirname, parse, resolve } from 'node:path';
import { slug } from '../../domain/text.js';
import { frontMatterOf } from './front-matter.js';
import { type Box, isTicked, type Outline, type Span, within } from './outline.js';
import { type Plan, type PlanEntry, type PlanFile, paragraphs } from './plan.js';

export interface Section extends Span {
  title: string;
  /** Where the text after the title starts. */
  bodyStart: number;
  /** What the plan calls it, such as the 2 of "Phase 2". */
  label?: string;
  boxes: Box[];
}

export type MarkdownReader = (source: PlanFile, outline: Outline) => Plan | undefined;

/** Cuts the file at every heading that is no deeper than `depth`, and keeps the parts that hold one of `boxes`. */
export function sectionsAt(depth: number, { text }: PlanFile, { headings, boxes }: Outline): Section[] {
  const top = frontMatterOf(text).bodyStart;
  const cuts = [{ start: top, end: top, text: '' }, ...headings.filter((heading) => heading.depth <= depth)];
  return cuts.flatMap(({ start, end: bodyStart, text: title }, index) => {
    const span = { start, end: cuts[index + 1]?.start ?? text.length };
    const own = within(boxes, span);
    const label = /^(?:phase\s+)?(\d+(?:\.\d+)*[a-z]?|N(?=:))\b/i.exec(title)?.[1];
    return own[0] ? { ...span, bodyStart, title: title || own[0].text, label, boxes: own } : [];
  });
}

export function entriesOf(sections: Section[], { file, text }: PlanFile): PlanEntry[] {
  const unique = uniqueIds();
  return sections.map(({ title, bodyStart, end, label, boxes }) => {
    const required = boxes.some(({ optional }) => !optional) ? boxes.filter(({ optional }) => !optional) : boxes;
    return {
      id: unique(`${nameOf(file)}-${label ?? slug(title).toLowerCase()}`),
      title,
      body: withoutRule(text.slice(bodyStart, end)),
      needs: [],
      state: boxes.length > 0 && required.every(isTicked) ? 'finished' : 'open',
      file,
      finish: boxes.length > 0 ? () => ticks(required) : undefined,
    };
  });
}

export const ticks = (boxes: Box[]) =>
  boxes.filter((box) => !isTicked(box)).map(({ markAt }) => ({ start: markAt, end: markAt + 1, text: 'x' }));

/** Answers with the id that it is given, and with a number after one that it was given before. */
export function uniqueIds(): (id: string) => string {
  const counts = new Map<string, number>();
  return (id) => {
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    return count > 1 ? `${id}~${count}` : id;
  };
}

/** All that the file says outside these spans. */
export function textAround(spans: Span[], text: string): string {
  const starts = [frontMatterOf(text).bodyStart, ...spans.map(({ end }) => end)];
  return paragraphs(...starts.map((start, index) => withoutRule(text.slice(start, spans[index]?.start))));
}

const withoutRule = (text: string): string => text.trimEnd().replace(/\n\n---$/, '');

/** Every plan has a task 1, and an id has one live run in a repository. So ids start with the plan's name. */
function nameOf(file: string): string {
  const { name } = parse(file);
  return slug(/^(tasks|plan)$/i.test(name) ? basename(dirname(resolve(file))) : name.replace(/^\d{4}-\d\d-\d\d-/, ''));
}
