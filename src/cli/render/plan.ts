import type { WrittenPlan } from '../../domain/plan.js';
import { hang } from './layout.js';
import type { Look } from './look.js';
import { oneLine } from './text.js';

/** The graph: each task with what it needs, in an order that they can run in. */
export function planLines({ tasks }: WrittenPlan, look: Look): string[] {
  const width = Math.max(...tasks.map(({ id }) => id.length));
  return tasks.flatMap(({ id, title, needs }) => {
    const after = needs.length > 0 ? look.paint('dim', ` (needs ${needs.join(', ')})`) : '';
    return hang(`${id.padEnd(width)}  `, `${oneLine(title)}${after}`, look);
  });
}

export const questionLines = ({ questions }: WrittenPlan, look: Look): string[] =>
  questions.flatMap((question) => hang('? ', oneLine(question), look));
