import { GafferError, messageOf } from '../domain/errors.js';
import { pollUntil } from '../files/watch.js';
import type { Descendants } from './descendants.js';
import { type Identity, probe, signal } from './identity.js';
import type { ProcessTable } from './table.js';

/** How long a killed process gets to disappear, even when time is up. */
export const KILL_MS = 2000;

/** Waits until all the processes are provably absent. False when the time `until` comes first. */
export const awaitAbsence = (processes: Identity[], until: number, table: ProcessTable, abort?: AbortSignal) =>
  pollUntil(until, () => processes.every((identity) => probe(identity, table) === 'absent'), abort);

/** Sends SIGTERM to all but the `spared` pids, and SIGKILL from `killAt` on. Returns only when no descendant is left. */
export async function terminate(
  descendants: Descendants,
  killAt: number,
  abort?: AbortSignal,
  spared: number[] = [],
): Promise<void> {
  const { table } = descendants;
  let alive = list(descendants);
  // Newcomers wait for the next turn: they may be the clean-up that a signal handler started.
  while (alive.length > 0 && Date.now() < killAt) {
    for (const identity of alive) if (!spared.includes(identity.pid)) signal(identity, 'SIGTERM', table);
    await awaitAbsence(alive, killAt, table, abort);
    alive = list(descendants);
  }
  const giveUpAt = Date.now() + KILL_MS;
  while (alive.length > 0) {
    if (Date.now() >= giveUpAt) throw unproven(alive);
    for (const identity of alive) signal(identity, 'SIGKILL', table);
    await awaitAbsence(alive, Math.min(giveUpAt, Date.now() + 100), table, abort);
    alive = list(descendants);
  }
}

export function unproven(processes: Identity[]): GafferError {
  const pids = processes.map(({ pid }) => pid).join(', ');
  return new GafferError('unproven', `Could not prove that these processes have ended: ${pids}. See: ps -p "${pids}"`);
}

function list(descendants: Descendants): Identity[] {
  try {
    return descendants.alive();
  } catch (error) {
    const message = `Could not list what process ${descendants.ancestor.pid} started: ${messageOf(error)}`;
    throw new GafferError('unproven', message, { cause: error });
  }
}
