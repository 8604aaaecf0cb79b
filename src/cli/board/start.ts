import type { BoardHandle, BoardOptions } from '../../client/index.js';
import { withGaffer } from '../connection.js';
import { explain } from '../failure.js';
import { INTERRUPTED, withInterrupts } from '../interrupts.js';
import type { JsonFlag } from '../options.js';
import { lookOf, note, print, printJson } from '../output.js';
import { commandLine } from '../render/text.js';

export const detachBoard = (options: BoardOptions, { json }: JsonFlag): Promise<void> =>
  withGaffer(async (gaffer) => {
    const handle = await gaffer.board(options);
    await introduce(handle);
    note(`Follow it with: ${commandLine('gaffer', 'attach', handle.id)}`);
    await (json ? printJson(await handle.status()) : print([handle.id]));
  });

/** Starts a board and follows it. The first Ctrl-C stops it, and the second forces that. */
export const stayWithBoard = (options: BoardOptions, { json }: JsonFlag): Promise<void> =>
  withGaffer(async (gaffer) => {
    const started = gaffer.board(options);
    const over = new AbortController();
    const { signal } = over;
    // A stop that fails leaves the user the second Ctrl-C. A forced one that fails ends the command.
    const stop = (force: boolean) => () => {
      note(force ? 'Forcing the stop.' : 'Stopping. Press Ctrl-C again to force it.');
      started
        .then((handle) => handle.stop({ force, signal }))
        .catch((error) => (force ? over.abort(error) : signal.aborted || note(explain(error))));
    };
    await withInterrupts([stop(false), stop(true)], async () => {
      const [handle, { followBoard }] = await Promise.all([started, import('./follow.js')]);
      await introduce(handle);
      await followBoard(handle, { json, hint: 'Ctrl-C stops the board', signal });
    }).finally(() => over.abort());
  });

export const rehearseBoard = (options: BoardOptions, { json }: JsonFlag): Promise<void> =>
  withGaffer(async (gaffer) => {
    // A check may be running, and must be ended first.
    const interrupted = new AbortController();
    const { signal } = interrupted;
    try {
      const tasks = await withInterrupts([() => interrupted.abort()], () => gaffer.planBoard({ ...options, signal }));
      if (json) return await printJson({ id: null, tasks });
      await print((await import('./table.js')).planTable(tasks, lookOf()));
    } catch (error) {
      if (!signal.aborted) throw error;
      process.exitCode = INTERRUPTED;
    }
  });

async function introduce(handle: BoardHandle): Promise<void> {
  if (handle.joined) note(`This board is already running, so Gaffer joined it: ${handle.id}.`);
  const url = await handle.url();
  if (url) note(`Temporal UI: ${url}`);
}
