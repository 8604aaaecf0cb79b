import type { Requirement } from '../findings.js';
import { clip } from '../text.js';
import { inline } from './markdown.js';

const MOST_ROWS = 50;

/** The lines of a Markdown table, or none. */
export function requirementsTable(requirements: Requirement[] = []): string[] {
  const cell = (text: string | null) => (text ? inline(clip(text, 200)) : '**none**');
  const rows = requirements
    .slice(0, MOST_ROWS)
    .map((it) => `| ${[it.task_quote, it.code, it.test].map(cell).join(' | ')} |`);
  return rows.length > 0 ? ['| The task says | Code | Test |', '| --- | --- | --- |', ...rows] : [];
}

/** A sentence for each part of the task in which the reviewers found no code, or no test. */
export const requirementGaps = (requirements: Requirement[] = []): string[] =>
  requirements.flatMap(({ task_quote, code, test }) =>
    code && test ? [] : `"${clip(task_quote, 200)}" has no ${code ? 'test' : 'code'}.`,
  );
