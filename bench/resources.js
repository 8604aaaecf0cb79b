// What a process uses, as Linux tells it.
import { readFileSync, writeFileSync } from 'node:fs';

const MS_PER_TICK = 10;

/** Its own CPU time so far, and that of the children that it has reaped. */
export function cpuMs(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * MS_PER_TICK, 0);
}

/** The most resident memory that the worker has at any moment of `work`, by the kernel's own high-water mark. */
export async function workerPeakMb(world, work) {
  const { pid } = (await world.client.status()).worker;
  writeFileSync(`/proc/${pid}/clear_refs`, '5');
  await work();
  const [, kibibytes] = readFileSync(`/proc/${pid}/status`, 'utf8').match(/^VmHWM:\s+(\d+)/m);
  return (kibibytes * 1024) / 1e6;
}
