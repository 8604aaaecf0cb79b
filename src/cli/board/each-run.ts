import type { BoardHandle, RunHandle } from '../../client/index.js';

/** Shows each of a board's runs: one after the other, or side by side while the board is followed. */
export async function eachRun(
  board: BoardHandle,
  follow: boolean,
  show: (run: RunHandle, taskId: string) => Promise<void>,
): Promise<void> {
  const failed = new AbortController();
  const showing: Promise<void>[] = [];
  for await (const run of board.runs({ follow, signal: failed.signal })) {
    const shown = run.status().then(({ task }) => show(run, task.id));
    if (follow) showing.push(shown.catch((error) => failed.abort(error)));
    else await shown;
  }
  await Promise.all(showing);
  failed.signal.throwIfAborted();
}
