import type { MergeResult } from '../../domain/merge.js';
import { plural } from '../../domain/text.js';
import { hang } from './layout.js';
import { glyph, type Look } from './look.js';
import { oneLine, spelt } from './text.js';

export function mergeLines({ merged, left }: MergeResult, look: Look): string[] {
  if (merged.length + left.length === 0) return ['There is nothing left to merge.'];
  const landed = `Merged ${plural(merged.length, 'task')}: ${merged.join(', ')}`;
  return [
    ...(merged.length > 0 ? hang(`${glyph('good', look)} `, oneLine(landed), look) : []),
    // One cause, such as a dirty checkout, can leave every task.
    ...[...new Set(left.map(({ message }) => message))].flatMap((message) => {
      const tasks = left.filter((task) => task.message === message);
      const named = `${tasks.map(({ taskId }) => taskId).join(', ')} ${tasks.length === 1 ? 'is' : 'are'} left.`;
      return [
        ...hang(`${glyph('bad', look)} `, oneLine(`${named} ${message}`), look),
        ...[...new Set(tasks.map(({ next }) => next))].map((next) => look.paint('cyan', `  ${spelt(next)}`)),
      ];
    }),
  ];
}
