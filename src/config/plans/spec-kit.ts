import { finderOf, namesIn } from './names.js';
import { boxesIn, headingsIn, isTicked, type Line } from './outline.js';
import { headingsTo, type MarkdownReader, type Section, sectionsAt, sectionsByLine } from './sections.js';
import { fromVerb } from './stated-needs.js';

const STEP = /^\W{0,2}T(\d{3,}|XXX)/;

/** Other phases may name a story too, or label their lines with one. */
const isStory = ({ title, boxes }: Section): boolean =>
  !/polish|set-?up|foundation/i.test(title) &&
  namesIn(fromVerb(title)).length === 0 &&
  (/\buser story\b|\bUS\d/i.test(title) || boxes.every(({ text }) => /\[US\d+\]/.test(text)));

/** spec-kit's tasks.md. A phase is a task, since one of its lines is too small for a run. */
export const readSpecKit: MarkdownReader = (lines, file) => {
  const boxes = boxesIn(lines);
  const steps = boxes.filter(({ text }) => STEP.test(text)).length;
  const phase = headingsIn(lines).find(({ text }) => /^\W*phase\s+\d/i.test(text));
  // An item or two of a checklist may begin with a name such as "T1000".
  if (steps <= (phase ? 0 : Math.min(2, boxes.length / 2))) return undefined;
  const phases = sectionsAt(headingsTo(phase?.depth ?? 2, lines), lines);
  const stories = new Set(phases.filter(isStory));
  const toDo = [...stories].filter((story) => !story.boxes.every(isTicked));
  const tie = toDo.length > 1 ? lineThatTies([...stories], lines) : -1;
  const sections = phases.map((section) => ({ ...section, isIndependent: tie === -1 && stories.has(section) }));
  const notes = tie === -1 ? [] : [`${file}:${tie + 1} may tie one story to another, so they run one after another.`];
  return { format: 'spec-kit', sections, isOrdered: true, notes };
};

/** Denials, and what spec-kit's template says in every plan. */
const NO_NEED = /\[Story\].*|stories \(phases? [\d–-]+\)|\bnot? (\w+ )?depend[^.;(]{0,80}/gi;
const INDEPENDENT = /independent|parallel|alongside|may integrate/i;
const DRAWING = /^\P{L}*?[→←↓▼─│├└]|-->|^\s*[|v]\s*$/u;
const OTHER_STORIES = /\b(other|previous|earlier|preceding|remaining) (user )?stor/i;
const IN_SEQUENCE = /\b(stories|phases)\b.{0,40}(sequen|in order|one after)/i;

/** The first line that may make one story wait for another, in whatever words or language. */
function lineThatTies(stories: Section[], lines: Line[]): number {
  const find = finderOf(stories);
  const named = (text: string) => find(namesIn(text));
  const owners = sectionsByLine(stories, lines);
  return lines.findIndex((line, at) => {
    const clauses = line.text.replace(NO_NEED, '').split(/[.;:]\s|\s[-–—]\s|\(|\bbut\b/);
    // Of "US2 and US3 can run in parallel after US1", the end still counts.
    const needed = clauses.map((clause) => fromVerb(clause).split(INDEPENDENT, 1)[0]).join(' ');
    const text = clauses.filter((clause) => !INDEPENDENT.test(clause)).join(' ');
    const own = owners.get(line);
    const { size } = new Set([...named(text), ...(own ? [own] : [])]);
    if (size > 1 || IN_SEQUENCE.test(text) || named(needed).some((story) => story !== own)) return true;
    // A drawing may name one story on each line.
    const isDrawn = !own && [line, lines[at - 1]].some((it) => DRAWING.test(it?.text ?? ''));
    return size === 1 && (isDrawn || OTHER_STORIES.test(text));
  });
}
