import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { interrupted } from '../interruption.js';
import { Project } from '../project.js';
import { cpuMs } from '../resources.js';
import { count, limitRow } from '../rows.js';
import { interleaved, timed } from '../timing.js';

/** In units of a coder's `seconds`. A keeper looks often at first, and Node tidies its heap once it falls idle. */
const SETTLING = 6;
/** A minute by default, which takes in a reconciliation and several heartbeats of every run. */
const WINDOW = 12;

export async function idle(world, { silent, seconds, repeats = 1 }) {
  // The gate's own wait would poll. This coder only notes its keeper there.
  const gate = world.gate();
  const { repo } = await Project.create(world, { coder: `echo $PPID >> '${gate.path}.pids'; sleep 1800` });
  const start = (n) => repo.start({ task: { id: `T-${n}` } }).then(() => gate.reached(n + 1));
  const pause = (units) => sleep(units * seconds * 1000, undefined, { signal: interrupted });
  const limit = pLimit(4);
  await Promise.all(Array.from({ length: silent }, (_, n) => limit(start, n)));
  await pause(SETTLING);

  const { worker, temporal } = await world.client.status();
  const parts = { worker: [worker.pid], Temporal: [temporal.pid], keepers: gate.pids() };
  const percentOf = async (pids) => {
    const used = () => pids.reduce((sum, pid) => sum + cpuMs(pid), 0);
    const before = used();
    const { ms } = await timed(() => pause(WINDOW));
    return (100 * (used() - before)) / ms;
  };
  const total = async () => {
    const shares = await Promise.all(Object.values(parts).map(percentOf));
    console.error(
      `  ${Object.keys(parts)
        .map((name, i) => `${name} ${percent(shares[i])}`)
        .join(', ')}`,
    );
    return shares.reduce((sum, share) => sum + share);
  };
  const { all } = await interleaved(repeats, { all: total });
  const measure = `CPU of the worker, Temporal and the keepers with ${count(silent)} silent coders`;
  return [limitRow({ measure, baseline: 'one core', value: all, under: 10, format: percent })];
}

const percent = (share) => `${Number(share.toFixed(1))}%`;
