import type { BoardTask } from '../../../domain/board.js';
import { PHASE_NAMES } from '../../../domain/stages.js';
import { STATUS } from '../parts/marks.js';

/** Where a task stands, in a word or three. */
export function standingOf({ status, phase, round, waiting, stale }: BoardTask): string {
  if (stale) return 'Stale';
  if (waiting) return 'Waiting';
  if (!phase) return STATUS[status].name;
  return `${PHASE_NAMES[phase]}${round && round > 1 ? `, round ${round}` : ''}`;
}
