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
    ...left.flatMap(({ taskId, message, next }) => [
      ...hang(`${glyph('bad', look)} `, oneLine(`${taskId} is left. ${message}`), look),
      look.paint('cyan', `  ${spelt(next)}`),
    ]),
  ];
}
