import type { BoardFolder } from '../store/board-folder.js';
import { inTime } from '../temporal/timeouts.js';
import type { ClientContext } from './context.js';

/** Tells a board's workflow that it has more to do. That is stored already, so a failure here only delays it. */
export async function wake(context: ClientContext, board: BoardFolder): Promise<void> {
  if (board.has('ended') || board.spec.server !== (await context.server()).name) return;
  const [client, { wakeBoard }] = await Promise.all([context.client(), import('../temporal/board-workflow.js')]);
  await inTime(client, () => wakeBoard(client, board)).catch(() => {});
}
