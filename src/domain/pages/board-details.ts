import type { Standing } from '../board-interface.js';
import { clip } from '../text.js';
import { inline } from './markdown.js';

/** How a board's tasks have ended, as Markdown blocks for its page in the Temporal UI. */
export function standingSections({ tasks = {}, failed = [] }: Partial<Standing>): string[] {
  const counts = Object.entries(tasks).map(([status, count]) => `${count} ${status}`);
  const lines = failed.map(({ id, title, status, message }) => {
    const name = id === title ? id : `${id} (${title})`;
    return `- ${inline(clip(name, 100))}: **${status}**. ${inline(message)}`;
  });
  return [counts.length > 0 ? `Tasks: ${counts.join(', ')}.` : '', lines.join('\n')].filter(Boolean);
}
