// What a Markdown plan calls its tasks when it speaks of them: "US1", "Phases 3 and 4", "T001-T004", or a title.
import type { Section } from './sections.js';

const KIND = '(?:US|(?:user )?stor(?:y|ies)|phases?|tasks?|sections?|T)[ -]?';
const NUMBER = /\d+(?:\.\d+)*[a-z]?\b/g;
export const NAME = KIND + NUMBER.source;
export const NAMES = new RegExp(`\\b${NAME}(?:(?:[-–](?:${KIND})?|, | and | & |/)${NUMBER.source})*`, 'gi');

export const LONGEST_LINE = 2000;
const LONGEST_RANGE = 50;

/** Answers with "us 1" for a story, "t 12" for a step, and "2" for a phase, section or task. */
export function namesIn(text = ''): string[] {
  return [...text.slice(0, LONGEST_LINE).matchAll(NAMES)].flatMap(([list]) => {
    const kind = /^(us|stor)/i.test(list) ? 'us ' : /^t[^a]/i.test(list) ? 't ' : '';
    const spelledOut = list.toLowerCase().replace(/(\d+)[-–]\D*(\d+)/g, (range, from, to) => {
      const length = Math.min(to - from + 1, LONGEST_RANGE);
      return `${range} ${Array.from({ length }, (_, step) => Number(from) + step)}`;
    });
    return (spelledOut.match(NUMBER) ?? []).map((number) => kind + number.replace(/^0+(?=\d)/, ''));
  });
}

/** A title without its remarks, and without all but its letters and digits. */
export const asName = (title: string): string =>
  title
    .trimStart()
    .replace(/([(,;]| [-–—] |depends on|blocked by).*/i, '')
    .normalize()
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase();

function namesOf({ label = '', title, boxes }: Section): string[] {
  const stories = namesIn(title.replace(/\b(by|for|on|after|before|blocks|needs)\b.*/i, ''));
  const steps = boxes.flatMap(({ text }) => /^\d+(?:\.\d+)+/.exec(text) ?? namesIn(/^\W{0,2}T\d+\w?/.exec(text)?.[0]));
  return [label.toLowerCase(), asName(title), ...stories.filter((name) => name.startsWith('us')), ...steps];
}

const labelsOf = ({ boxes }: Section): string[] => boxes.flatMap(({ text }) => namesIn(/\[US\d+\]/.exec(text)?.[0]));

/** Answers with a function that finds the sections for some names. Each name stands for the first that has it. */
export function finderOf(sections: Section[]): (names: string[]) => Section[] {
  // A story's label on a step counts only if no title has that story.
  const named = [namesOf, labelsOf].flatMap((of) =>
    sections.flatMap((it) => of(it).map((name) => [name, it] as const)),
  );
  const byName = new Map(named.reverse());
  return (names) => names.flatMap((name) => (name && byName.get(name)) || []);
}
