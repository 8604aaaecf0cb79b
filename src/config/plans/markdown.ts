// A Markdown plan in any format. Every open box ends up in a task to do, or is named with its line.
import { basename, dirname, parse, resolve } from 'node:path';
import { slug, some } from '../../domain/text.js';
import { checkBoardSize } from '../board-plan.js';
import { quoted } from '../validate.js';
import { readChecklist } from './checklist.js';
import { readKiro, readOpenSpec } from './numbered.js';
import { headingsIn, isTicked, type Line, looksOpen, outlineOf, textOf } from './outline.js';
import { type Plan, type PlanEntry, type PlanFile, paragraphs } from './plan.js';
import { noWorkAbove, numberIn, type Section, sectionsByLine, uniqueIds, withoutRule } from './sections.js';
import { readSpecKit } from './spec-kit.js';
import { statedNeeds } from './stated-needs.js';
import { readSuperpowers } from './superpowers.js';

const READERS = [readSpecKit, readSuperpowers, readOpenSpec, readKiro, readChecklist];
const LINES_NAMED = 100;

export function readMarkdown(source: PlanFile): Plan | undefined {
  const { file } = source;
  const lines = outlineOf(source);
  for (const read of READERS) {
    const found = read(lines, file);
    if (!found) continue;
    const { sections, notes = [], ...plan } = found;
    checkBoardSize(sections.length, file);
    const entries = entriesOf(sections, file);
    for (const { section, need, line } of statedNeeds(sections, lines)) {
      const [entry, needed] = [entries.get(section), entries.get(need)];
      if (!entry || !needed) continue;
      entry.needs.push(needed.id);
      // A cycle is refused at the line that goes against the written order.
      if (need.start > section.start) entry.line = line;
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

function openBoxesOutside(toDo: Section[], lines: Line[], file: string): string[] {
  const covered = sectionsByLine(toDo, lines);
  const byReason = new Map<string, string[]>();
  for (const [at, line] of lines.entries()) {
    if (covered.has(line) || !looksOpen(line)) continue;
    const reason = whyNoTask(line);
    if (!byReason.has(reason)) byReason.set(reason, []);
    byReason.get(reason)?.push(String(at + 1));
  }
  return [...byReason].map(([reason, numbers]) => `Open boxes ${reason}: ${file}:${some(numbers, LINES_NAMED)}.`);
}

/** A numbered heading among those of the tasks may be work that was written without boxes. */
function partsWithoutBoxes(sections: Section[], lines: Line[], file: string): string[] {
  const depth = lines[sections.find(({ label }) => label)?.start ?? -1]?.heading?.depth;
  const owners = sectionsByLine(sections, lines);
  const parts = headingsIn(lines.filter((line) => !owners.has(line))).filter(
    (it) => it.depth === depth && numberIn(it.text),
  );
  const places = parts.map(({ text, start }) => `${quoted(text)} (${file}:${start + 1})`);
  return parts.length > 0 ? [`Background, for want of a box: ${some(places, 20)}.`] : [];
}

function whyNoTask({ box, shown }: Line): string {
  if (shown) return 'in code, a comment or a quotation are no tasks';
  if (!box) return 'that do not begin a line of text are no tasks';
  const heading = noWorkAbove(box);
  if (heading) return `under ${quoted(heading.text)} are background, not tasks`;
  return box.optional ? 'with a star are optional, and left out' : 'that are cancelled are left out';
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
