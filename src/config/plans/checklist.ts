import { wording } from '../../domain/text.js';
import { checkBoardSize } from '../board-plan.js';
import { idOf } from '../task-naming.js';
import { type Box, boxesIn, isTicked, textOf } from './outline.js';
import { paragraphs } from './plan.js';
import { itemsIn, type MarkdownReader, type Section, uniqueIds } from './sections.js';

const STAGE = /^\W*(phase|stage|step)\s+\d/i;
const NEED = /\b(depends on|blocked by|(after|needs|requires)\W{0,2}:)|\((after|needs|requires)\b/i;

const isCancelled = ({ mark }: Box): boolean => /[-~]/.test(mark);

/** Any other Markdown with checkboxes. Each outermost box is a task, and none waits unless the file hints at an order. */
export const readChecklist: MarkdownReader = (lines, file) => {
  const items = itemsIn(lines);
  if (items.length === 0) return undefined;
  checkBoardSize(items.length, file);
  const uniqueAsTyped = uniqueIds();
  const sections = items.map((box): Section => {
    const { start, end, text: title, under } = box;
    const below = unindented(`\n${textOf(lines.slice(start + 1, end))}`);
    const body = paragraphs(below, under && under.depth > 1 ? `It is listed under "${under.text}".` : '');
    const boxes = boxesIn(lines.slice(start, end)).filter((step) => !isCancelled(step));
    const ids = { id: idOf(wording(title)), formerId: uniqueAsTyped(idOf(title)) };
    return { start, end, ...ids, title, body, boxes, isCancelled: isCancelled(box) };
  });
  const open = items.filter((box) => !isTicked(box));
  const hint =
    open.find(({ start, end }) => lines.slice(start, end).some(({ text }) => NEED.test(text))) ??
    open.find(({ under }) => under !== open[0]?.under && STAGE.test(under?.text ?? ''))?.under;
  const notes = hint && [`${file}:${hint.start + 1} hints at an order, so the tasks run one after another.`];
  return { format: 'checklist', sections, isOrdered: Boolean(hint), notes };
};

function unindented(text: string): string {
  const indent = /^[ \t]*(?=\S)/m.exec(text)?.[0] ?? '';
  return text.replaceAll(`\n${indent}`, '\n');
}
