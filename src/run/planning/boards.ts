import { type BoardFolder, storedBoards } from '../../store/board-folder.js';
import type { RunFolder } from '../../store/run-folder.js';

/** The latest board that was made of the tasks which a planner's run wrote. */
export function boardOfPlan(run: RunFolder): BoardFolder | undefined {
  const written = run.events.of('plan.finished').at(-1);
  if (!written?.plan.dir) return undefined;
  return storedBoards(run.home).findLast((board) => {
    const spec = board.read('spec');
    return spec?.folder === written.plan.dir && spec.startedAt >= written.at;
  });
}
