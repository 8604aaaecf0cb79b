import type { Gaffer, RunHandle } from '../client/index.js';
import { withGaffer } from './connection.js';
import { explain } from './failure.js';
import { withInterrupts } from './interrupts.js';
import type { StartFlags } from './options.js';
import { note, print, printJson } from './output.js';
import { commandLine, oneLine } from './render/text.js';

type Start = (gaffer: Gaffer) => Promise<RunHandle>;

/** Starts a run, and follows it to its outcome unless the flags say to detach. */
export const startRun = (flags: StartFlags, start: Start): Promise<void> =>
  flags.detach ? detach(flags, start) : stay(flags, start);

const detach = (flags: StartFlags, start: Start) =>
  withGaffer(async (gaffer) => {
    const handle = await start(gaffer);
    await introduce(handle);
    note(`Follow it with: ${commandLine('gaffer', 'attach', handle.id)}`);
    await (flags.json ? printJson(await handle.status()) : print([handle.id]));
  });

async function stay(flags: StartFlags, start: Start): Promise<void> {
  const stop = request('Stopping. Press Ctrl-C again to force it.');
  const force = request('Forcing the stop.');
  await withInterrupts([stop.make, force.make], () =>
    withGaffer(async (gaffer) => {
      const handle = await start(gaffer);
      // Only now, so that the run gets on while this loads.
      const { follow } = await import('./follow.js');
      const over = new AbortController();
      const { signal } = over;
      // A stop that fails leaves the user the second Ctrl-C. A forced one that fails ends the command.
      stop.made.then(() => handle.stop({ signal })).catch((error) => signal.aborted || note(explain(error)));
      const forced = force.made.then(() => handle.stop({ force: true, signal }));
      const result = Promise.race([handle.result({ signal }), forced]);
      await Promise.all([
        result,
        introduce(handle).then(() => follow(handle, result, { ...flags, hint: 'Ctrl-C stops the run' })),
      ]).finally(() => over.abort());
    }),
  );
}

/** A request that keeps until there is a run to hear it. */
function request(acknowledgement: string): { make: () => void; made: Promise<void> } {
  let make = () => {};
  const made = new Promise<void>((resolve) => {
    make = resolve;
  }).then(() => note(acknowledgement));
  return { make, made };
}

async function introduce(handle: RunHandle): Promise<void> {
  if (handle.joined) note(`This task is already running, so Gaffer joined its run, ${handle.id}.`);
  for (const { message } of (await handle.status()).warnings) note(`Warning: ${oneLine(message)}`);
  const url = await handle.url();
  if (url) note(`Temporal UI: ${url}`);
}
