// The keeper: one small detached program for each launch. Whatever it imports is loaded before every agent and check.
import { readFileSync, writeSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { claimLaunch, keep, type Order } from './keep.js';
import { END_SIGNAL } from './records.js';
import { systemTable } from './table.js';

function tell(fd: number, text: string): void {
  try {
    writeSync(fd, `${text}\n`);
  } catch {
    // The launcher may be gone. The launch goes on without it.
  }
}

// The claim publishes our pid, so the handler comes first.
const request = new AbortController();
process.on(END_SIGNAL, () => request.abort());

async function main(): Promise<void> {
  const order: Order = JSON.parse(readFileSync(0, 'utf8'));
  if (order.plan.terminal) {
    process.on('SIGHUP', () => request.abort());
    // These keys are meant for the person's program.
    for (const key of ['SIGINT', 'SIGQUIT']) process.on(key, () => {});
  }
  const claim = await claimLaunch(order, systemTable());
  tell(1, 'claimed');
  if (claim) await keep(order, claim, systemTable(), request.signal);
  process.exit(0);
}

main().catch((error) => {
  // Without an exit record, the next observer takes over.
  tell(2, messageOf(error));
  process.exit(1);
});
