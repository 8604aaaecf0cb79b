import type { Standing } from '../board-interface.js';
import { succeeded } from '../outcome.js';
import { clip } from '../text.js';
import { fenced, inline } from './markdown.js';

/** How a board's tasks have ended, as Markdown blocks for its page in the Temporal UI. */
export function standingSections({ tasks = {}, failed = [] }: Partial<Standing>): string[] {
  const counts = Object.entries(tasks).map(([status, count]) => `${count} ${status}`);
  const lines = failed.map(({ id, title, status, message }) => {
    const name = id === title ? id : `${id} (${title})`;
    return `- ${inline(clip(name, 100))}: **${status}**. ${inline(message)}`;
  });
  const unlisted = Object.entries(tasks).reduce(
    (sum, [status, count]) => sum + (status === 'running' || succeeded(status) ? 0 : count),
    -failed.length,
  );
  if (unlisted > 0) lines.push(`- and ${unlisted} more`);
  return [counts.length > 0 ? `Tasks: ${counts.join(', ')}.` : '', lines.join('\n')].filter(Boolean);
}

/** A closed workflow's page never changes, and a terminated one does not know that it is. */
export const boardSequel = (id: string): string[] => [
  `Every task as it stands now: \`gaffer show ${inline(id)}\`. Each task's own workflow has its whole question or failure.`,
  'Once this workflow has ended or was terminated, an answer or a retry continues the board in a new one. To find that, search for:',
  fenced(`GafferRun="${id}"`),
];
