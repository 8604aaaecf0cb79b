import type { RunHandle } from '../client/api.js';
import type { BoardHandle } from '../client/board.js';
import type { Gaffer } from '../client/index.js';
import { deferred } from '../domain/deferred.js';
import type { Run } from '../domain/run.js';
import { withGaffer } from './connection.js';
import { explain } from './failure.js';
import { withInterrupts } from './interrupts.js';
import type { StartFlags, View } from './options.js';
import { note, print, printDocument } from './output.js';
import { commandLine, oneLine } from './render/text.js';

type Handle = RunHandle | BoardHandle;
type Start = (gaffer: Gaffer) => Promise<Handle>;

/** Starts a run or a board, and follows it to its end unless the flags say to detach. */
export const startWork = (flags: StartFlags, start: Start): Promise<void> =>
  flags.detach ? detach(flags, start) : stay(flags, start);

const detach = (flags: StartFlags, start: Start) =>
  withGaffer(async (gaffer) => {
    const handle = await start(gaffer);
    const run = await introduce(handle);
    // A start that no host took has ended, and leaves nothing to come back to.
    if (run?.outcome?.reason === 'not_admitted')
      return followWork(handle, { ...flags, hint: '', signal: new AbortController().signal });
    note(`Follow it with: ${commandLine('gaffer', 'attach', handle.id)}`);
    await (flags.json ? printDocument(await handle.status(), flags) : print([handle.id]));
  });

/** The first Ctrl-C stops the work, and the second forces that. Either keeps until there is something to stop. */
async function stay({ json, document }: StartFlags, start: Start): Promise<void> {
  const [stop, force] = [deferred<void>(), deferred<void>()];
  stop.promise.then(() => note('Stopping. Press Ctrl-C again to force it.'));
  force.promise.then(() => note('Forcing the stop.'));
  await withInterrupts([stop.resolve, force.resolve], () =>
    withGaffer(async (gaffer) => {
      const handle = await start(gaffer);
      const over = new AbortController();
      const { signal } = over;
      // A stop that fails leaves the user the second Ctrl-C. A forced one that fails ends the command.
      stop.promise.then(async () => handle.stop({ signal })).catch((error) => signal.aborted || note(explain(error)));
      force.promise.then(async () => handle.stop({ force: true, signal })).catch((error) => over.abort(error));
      await introduce(handle);
      await followWork(handle, { json, document, hint: `Ctrl-C stops the ${nounOf(handle)}`, signal }).finally(() =>
        over.abort(),
      );
    }),
  );
}

/** The views are loaded only now, so that the work gets on meanwhile. */
export async function followWork(handle: Handle, view: View): Promise<void> {
  // An exit before the end, as when stdout is closed, must not read as a success.
  process.exitCode = 1;
  if ('updates' in handle) await (await import('./board/follow.js')).followBoard(handle, view);
  else await (await import('./follow.js')).follow(handle, view);
}

export const nounOf = (handle: Handle): string => ('updates' in handle ? 'board' : 'run');

async function introduce(handle: Handle): Promise<Run | undefined> {
  if ('updates' in handle) {
    if (handle.joined) note(`This board is already running, so Gaffer joined it: ${handle.id}.`);
    return undefined;
  }
  if (handle.joined) note(`This task is already running, so Gaffer joined its run, ${handle.id}.`);
  const run = await handle.status();
  for (const { message } of run.warnings) note(`Warning: ${oneLine(message)}`);
  return run;
}
