import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { ifPresent, namesIn } from '../files/records.js';
import { until } from '../files/watch.js';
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
    return this.#reclaim(taken) ? this.tryTake(size) : undefined;
  }

  /** Waits for a number, first come first served. */
  async take(size: number, signal: AbortSignal): Promise<number> {
    const line = lines.get(this.#dir) ?? new Set();
    lines.set(this.#dir, line.add(this));
    const isNext = () => line.values().next().value === this;
    try {
      return await until(this.#dir, () => (isNext() ? this.tryTake(size) : undefined), { signal });
    } finally {
      line.delete(this);
    }
  }

  release(): void {
    const held = this.#heldAmong(namesIn(this.#dir));
    if (held) rmSync(join(this.#dir, held), { force: true });
  }

  #heldAmong(names: Iterable<string>): string | undefined {
    return [...names].find((name) => this.#holderOf(name) === this.run.id);
  }

  #holderOf(name: string): string | undefined {
    return ifPresent(() => readlinkSync(join(this.#dir, name)));
  }

  /** A run can be handed a place just after another process has ended it. Only the home's one worker takes places. */
  #reclaim(names: Iterable<string>): boolean {
    const forsaken = [...names].filter((name) => {
      const id = this.#holderOf(name);
      const holder = id && new RunFolder(this.run.home, id);
      return holder && (holder.custody !== 'held' || !holder.has('spec'));
    });
    for (const name of forsaken) rmSync(join(this.#dir, name), { force: true });
    return forsaken.length > 0;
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
