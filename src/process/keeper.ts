// The keeper: a small detached program that is the parent of one launch at a time.
import { writeSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { claimLaunch, keep, type Order } from './keep.js';
import { END_SIGNAL, wasAskedToEnd } from './records.js';
import { systemTable } from './table.js';

/** `free` offers it for another launch. */
export type Report = 'claimed' | 'free';

// The launcher may be gone. The launch goes on without it.
const report = (word: Report) => process.send?.(word, () => {});

let request = new AbortController();
let isBusy = false;

/** True if this keeper can take another launch. */
async function serve(order: Order): Promise<boolean> {
  request = new AbortController();
  if (order.plan.terminal) {
    process.on('SIGHUP', () => request.abort());
    // These keys are meant for the person's program.
    for (const key of ['SIGINT', 'SIGQUIT']) process.on(key, () => {});
  }
  const claim = await claimLaunch(order, systemTable());
  report('claimed');
  if (!claim) return true;
  const { kind } = await keep(order, claim, systemTable(), request.signal);
  // Whoever asks for an end notes that before looking for the exit, so no signal that is meant for this launch meets the next.
  return kind === 'exited' && !wasAskedToEnd(order.dir);
}

/** Without an exit record, the next observer takes over. */
function giveUp(error: unknown): never {
  try {
    writeSync(2, `${messageOf(error)}\n`);
  } finally {
    process.exit(1);
  }
}

// The claim publishes our pid, so the handler comes first.
process.on(END_SIGNAL, () => request.abort());
process.on('disconnect', () => isBusy || process.exit(0));
process.on('message', async (order: Order) => {
  isBusy = true;
  if (!(await serve(order).catch(giveUp)) || !process.connected) process.exit(0);
  isBusy = false;
  report('free');
});
