// What a Markdown plan holds that may be work, and is in no task. Nothing is left out without a word.
import { some } from '../../domain/text.js';
import { quoted } from '../validate.js';
import { headingsIn, type Line, looksOpen } from './outline.js';
import { groupedBy } from './plan.js';
import { noWorkAbove, numberIn, type Section, sectionsByLine } from './sections.js';

const MOST_NAMED = 100;

export function openBoxesOutside(toDo: Section[], lines: Line[], file: string): string[] {
  const owners = sectionsByLine(toDo, lines);
  const byReason = groupedBy([...lines.entries()], ([, line]) =>
    !owners.has(line) && looksOpen(line) ? [why(line)] : [],
  );
  return [...byReason].map(([reason, found]) => {
    const numbers = found.map(([at]) => String(at + 1));
    return `Open boxes ${reason}: ${file}:${some(numbers, MOST_NAMED)}.`;
  });
}

function why({ box, shown }: Line): string {
  if (shown) return 'in code, a comment or a quotation are no tasks';
  if (!box) return 'that are empty, or in the middle of a line, are no tasks';
  const heading = noWorkAbove(box);
  if (heading) return `under ${quoted(heading.text)} are background, not tasks`;
  return box.optional ? 'with a star are optional, and left out' : 'that are cancelled are left out';
}

/** A numbered heading among those of the tasks may be work that was written without boxes. */
export function partsWithoutBoxes(sections: Section[], lines: Line[], file: string): string[] {
  const owners = sectionsByLine(sections, lines);
  const depth = lines[sections.find(({ label }) => label)?.start ?? -1]?.heading?.depth;
  const places = headingsIn(lines.filter((line) => !owners.has(line)))
    .filter((heading) => heading.depth === depth && numberIn(heading.text))
    .map(({ text, start }) => `${quoted(text)} (${file}:${start + 1})`);
  return places.length > 0 ? [`These have no box, so they are background: ${some(places, MOST_NAMED)}.`] : [];
}
