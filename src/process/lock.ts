// A lock is a folder, `held`, whose only entry is named after its holder. A rename onto it succeeds only while it is
// missing or empty, and removing a dead holder's entry can never remove a successor's. So no step can race.

import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { namesIn } from '../files/records.js';
import { changes, unlessAborted } from '../files/watch.js';
import { Descendants } from './descendants.js';
import { type Identity, probe, self } from './identity.js';
import { systemTable } from './table.js';
import { awaitAbsence, terminate } from './terminate.js';

const ORPHAN_WAIT_MS = 4000;
const ORPHAN_GRACE_MS = 1000;

/** The end of this process's queue for each lock, so that only its head looks at the disk. */
const queues = new Map<string, Promise<void>>();

/** Runs `work` while no other holder of `dir` does, in this process or another. Not re-entrant. */
export async function withLock<T>(
  dir: string,
  work: () => Promise<T>,
  { signal }: { signal?: AbortSignal } = {},
): Promise<T> {
  const ahead = queues.get(dir) ?? Promise.resolve();
  const turn = unlessAborted(ahead, signal).then(async () => {
    signal?.throwIfAborted();
    await acquire(dir, signal);
    try {
      return await work();
    } finally {
      release(dir, self());
    }
  });
  const end = Promise.allSettled([ahead, turn]).then(() => {
    if (queues.get(dir) === end) queues.delete(dir);
  });
  queues.set(dir, end);
  return turn;
}

/** Marks a short-lived child. If this process dies holding a lock, the next holder first sees such children out. */
export const holderEnv = (): Record<string, string> => ({ [variableOf(self())]: '1' });

const variableOf = ({ pid, start }: Identity) => `GAFFER_HOLDER_${pid}_${start}`;

const nameOf = ({ pid, start, boot }: Identity) => `${pid}_${start}_${boot}`;

function holderOf(dir: string): Identity | undefined {
  const [pid, start, boot] = namesIn(join(dir, 'held'))[0]?.split('_') ?? [];
  return boot === undefined ? undefined : { pid: Number(pid), start: Number(start), boot };
}

async function acquire(dir: string, signal?: AbortSignal): Promise<void> {
  if (take(dir)) return;
  for await (const _ of changes(dir, { signal, everyMs: 200 })) {
    const holder = holderOf(dir);
    if (holder) {
      if (probe(holder) !== 'absent') continue;
      await outlastOrphans(holder, signal);
      release(dir, holder);
    }
    if (take(dir)) return;
  }
}

function take(dir: string): boolean {
  const draft = join(dir, randomUUID());
  mkdirSync(join(draft, nameOf(self())), { recursive: true, mode: 0o700 });
  try {
    renameSync(draft, join(dir, 'held'));
    return true;
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (isOccupied(error)) return false;
    throw error;
  }
}

function release(dir: string, holder: Identity): void {
  try {
    rmdirSync(join(dir, 'held', nameOf(holder)));
    // The lock is free already. This wakes those who watch `dir`.
    rmdirSync(join(dir, 'held'));
  } catch (error) {
    if (!isOccupied(error) && codeOf(error) !== 'ENOENT') throw error;
  }
}

const isOccupied = (error: unknown) => codeOf(error) === 'ENOTEMPTY' || codeOf(error) === 'EEXIST';

async function outlastOrphans(holder: Identity, signal?: AbortSignal): Promise<void> {
  const orphans = new Descendants(holder, { variable: variableOf(holder) }, systemTable());
  await awaitAbsence(orphans.alive(), Date.now() + ORPHAN_WAIT_MS, orphans.table, signal);
  await terminate(orphans, Date.now() + ORPHAN_GRACE_MS, signal);
}
