import { setTimeout as sleep } from 'node:timers/promises';
import { whetherSettled } from '../domain/deferred.js';
import { redrawn } from './output.js';

const FRAME_MS = 100;

/** A terminal that nobody gave a size, as under some CI services, has no room to redraw in. */
export const canAnimate = (stream: NodeJS.WriteStream): boolean =>
  Boolean(stream.isTTY) && stream.columns > 0 && stream.rows > 0 && process.env.TERM !== 'dumb';

/** Redraws lines in place until `work` settles, then erases them. They must fit the terminal. */
export async function animate<T>(
  stream: NodeJS.WriteStream,
  draw: () => string[] | Promise<string[]>,
  work: Promise<T>,
): Promise<T> {
  const settled = whetherSettled(work);

  const { createLogUpdate } = await import('log-update');
  const frame = createLogUpdate(stream);
  redrawn.add(frame);
  try {
    for (let height = 0; !settled(); await sleep(FRAME_MS)) {
      const lines = await draw();
      // log-update patches changed lines where they are, which garbles a frame that grows or shrinks in the middle.
      if (lines.length !== height) frame.clear();
      height = lines.length;
      frame(lines.join('\n'));
    }
    return await work;
  } finally {
    redrawn.delete(frame);
    frame.clear();
    frame.done();
  }
}
