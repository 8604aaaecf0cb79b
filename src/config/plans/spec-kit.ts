import { inStages, type PlanEntry } from './plan.js';
import { entriesOf, type MarkdownReader, type Section, sectionsAt, textAround } from './sections.js';

const STEP = /^\W{0,2}T(\d{3,}|XXX)/;

/** A polish phase may label some of its lines with a story too. */
const isStory = ({ title, boxes }: Section): boolean =>
  /\buser story\b|\bUS\d/i.test(title) ||
  (!/polish|set-?up|foundation/i.test(title) && boxes.every(({ text }) => /\[US\d+\]/.test(text)));

/** spec-kit's tasks.md. A phase is a task, since one of its lines is too small for a run. */
export const readSpecKit: MarkdownReader = (source, { headings, boxes }) => {
  const steps = boxes.filter(({ text }) => STEP.test(text));
  if (steps.length === 0) return undefined;
  const depth = headings.find(({ text }) => /^\W*phase\s+\d/i.test(text))?.depth ?? 2;
  const phases = sectionsAt(depth, source, { headings, boxes }).filter((phase) =>
    phase.boxes.some((box) => steps.includes(box)),
  );
  const stories = phases.map(isStory);
  const stages: PlanEntry[][] = [];
  for (const [index, entry] of entriesOf(phases, source).entries()) {
    if (stories[index] && stories[index - 1]) stages.at(-1)?.push(entry);
    else stages.push([entry]);
  }
  return { format: 'spec-kit', entries: inStages(stages), background: textAround(phases, source.text) };
};
