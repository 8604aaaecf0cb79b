import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { ifPresent, namesIn } from '../files/records.js';
import { until } from '../files/watch.js';
import { withLock } from '../process/lock.js';
import type { Home } from './home.js';
import { digest } from './home.js';
import { RunFolder } from './run-folder.js';

export type Pool = 'runs' | 'coders' | 'checks';

/** The runs of this process that wait for each pool, in order. */
const lines = new Map<string, Set<Slot>>();

/**
 * A run's place in one of the host's numbered pools. It is a link on disk, so it outlives the worker just as the
 * process that needed it does.
 */
export class Slot {
  readonly #dir: string;

  constructor(
    private readonly run: RunFolder,
    pool: Pool,
  ) {
    this.#dir = run.home.path('slots', pool === 'checks' ? `checks-${digest(run.spec.commonDir)}` : pool);
  }

  /** The run's number in the pool: the one it has, else the lowest free one. Undefined while it must wait. */
  tryTake(size = Number.POSITIVE_INFINITY): number | undefined {
    mkdirSync(this.#dir, { recursive: true });
    const taken = new Set(namesIn(this.#dir));
    const held = this.#heldAmong(taken);
    if (held) return Number(held);
    const [first = this] = lines.get(this.#dir) ?? [];
    if (first !== this) return undefined;
    for (let number = 1; number <= size; number++) {
      if (!taken.has(String(number)) && this.#link(number)) return number;
    }
    return undefined;
  }

  /** Waits for a number, first come first served. */
  async take(size: number, signal: AbortSignal): Promise<number> {
    const line = lines.get(this.#dir) ?? new Set();
    lines.set(this.#dir, line.add(this));
    const isNext = () => line.values().next().value === this;
    try {
      const look = async () => this.tryTake(size) ?? reclaimSlots(this.run.home).then(() => this.tryTake(size));
      return await until(this.#dir, () => (isNext() ? look() : undefined), { signal });
    } finally {
      line.delete(this);
    }
  }

  async release(): Promise<void> {
    const held = this.#heldAmong(namesIn(this.#dir));
    if (held) await freeIfHeldBy(this.run, join(this.#dir, held));
  }

  #heldAmong(names: Iterable<string>): string | undefined {
    return [...names].find((name) => holderOf(join(this.#dir, name)) === this.run.id);
  }

  #link(number: number): boolean {
    try {
      symlinkSync(this.run.id, join(this.#dir, String(number)));
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }
}

/** Frees the slots of runs that have ended or gone. A run can be handed one just after another process has ended it. */
export async function reclaimSlots(home: Home): Promise<{ slot: string; run: string }[]> {
  const freed = [];
  for (const pool of namesIn(home.path('slots'))) {
    for (const slot of namesIn(home.path('slots', pool)).map((number) => join(pool, number))) {
      const id = holderOf(home.path('slots', slot));
      const run = id ? new RunFolder(home, id) : undefined;
      // A retained run may still have processes, which use its number in "runs".
      const inUse = run?.has('spec') && (run.custody === 'held' || (run.custody === 'retained' && pool === 'runs'));
      if (run && !inUse && (await freeIfHeldBy(run, home.path('slots', slot)))) freed.push({ slot, run: run.id });
    }
  }
  return freed;
}

const holderOf = (link: string): string | undefined => ifPresent(() => readlinkSync(link));

/** Every removal takes one lock, or a slot could be freed and given to a live run between the look and the removal. */
const freeIfHeldBy = ({ home, id }: RunFolder, link: string): Promise<boolean> =>
  withLock(home.path('locks', 'slots'), async () => {
    const held = holderOf(link) === id;
    if (held) rmSync(link);
    return held;
  });
