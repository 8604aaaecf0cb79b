// A Markdown plan in any format. Every open box ends up in a task to do, or is named with its line.
import { basename, dirname, parse, resolve } from 'node:path';
import { slug } from '../../domain/text.js';
import { checkBoardSize } from '../board-plan.js';
import { readChecklist } from './checklist.js';
import { openBoxesOutside, partsWithoutBoxes } from './left-out.js';
import { readKiro, readOpenSpec } from './numbered.js';
import { isTicked, type Line, outlineOf, textOf } from './outline.js';
import { type Plan, type PlanEntry, type PlanFile, paragraphs } from './plan.js';
import { type Section, uniqueIds, withoutRule } from './sections.js';
import { readSpecKit } from './spec-kit.js';
import { statedNeeds } from './stated-needs.js';
import { readSuperpowers } from './superpowers.js';

const READERS = [readSpecKit, readSuperpowers, readOpenSpec, readKiro, readChecklist];

export function readMarkdown(source: PlanFile): Plan | undefined {
  const { file } = source;
  const lines = outlineOf(source);
  for (const read of READERS) {
    const found = read(lines, file);
    if (!found?.sections.length) continue;
    const { sections, notes = [], ...plan } = found;
    checkBoardSize(sections.length, file);
    const entries = entriesOf(sections, file);
    for (const { section, need, line } of statedNeeds(sections, lines)) {
      const entry = entries.get(section) as PlanEntry;
      entry.needs.push(typeof need === 'string' ? need : (entries.get(need) as PlanEntry).id);
      // A cycle is refused at the line that goes against the written order.
      if (typeof need !== 'string' && need.start > section.start) entry.line = line;
    }
    const toDo = sections.filter((section) => entries.get(section)?.state === 'open');
    notes.push(...openBoxesOutside(toDo, lines, file), ...partsWithoutBoxes(sections, lines, file));
    return { ...plan, entries: [...entries.values()], background: textAround(sections, lines), notes };
  }
  return undefined;
}

function entriesOf(sections: Section[], file: string): Map<Section, PlanEntry> {
  const unique = uniqueIds();
  const name = nameOf(file);
  const entryOf = ({ id: given, formerId, label, title, body, boxes, ...section }: Section): PlanEntry => {
    const id = unique(given ?? `${name}-${label ?? slug(title).toLowerCase()}`);
    const required = boxes.every(({ optional }) => optional) ? boxes : boxes.filter(({ optional }) => !optional);
    const open = required.filter((box) => !isTicked(box));
    const ticks = () => open.map(({ mark, markAt }) => ({ start: markAt, end: markAt + mark.length, text: 'x' }));
    return {
      id,
      formerId: formerId === id ? undefined : formerId,
      title,
      body,
      needs: [],
      state: section.isCancelled ? 'dropped' : boxes.length > 0 && open.length === 0 ? 'finished' : 'open',
      isIndependent: section.isIndependent,
      file,
      line: section.start + 1,
      finish: boxes.length > 0 ? ticks : undefined,
    };
  };
  return new Map(sections.map((section) => [section, entryOf(section)]));
}

/** All that the file says outside its tasks. */
function textAround(sections: Section[], lines: Line[]): string {
  const starts = [0, ...sections.map(({ end }) => end)];
  return paragraphs(...starts.map((start, index) => withoutRule(textOf(lines.slice(start, sections[index]?.start)))));
}

/** Every plan has a task 1, and an id has one live run in a repository. So ids start with the plan's name. */
function nameOf(file: string): string {
  const { name } = parse(file);
  return slug(/^(tasks|plan)$/i.test(name) ? basename(dirname(resolve(file))) : name.replace(/^\d{4}-\d\d-\d\d-/, ''));
}
