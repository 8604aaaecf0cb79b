// Starting Node costs more than most checks do, so a worker gives its next launch to a keeper whose last one is over.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { packageFile } from '../files/package.js';
import type { Order } from './keep.js';
import type { Report } from './keeper.js';
import { isClaimed, type LaunchPlan, type Terminal } from './records.js';
import type { Marker } from './table.js';

/** How long a keeper waits for another launch. */
const IDLE_MS = 60_000;

/** The launcher's end of a keeper. It ends once it is let go, or its launcher is gone, and has no launch. */
class Keeper {
  readonly #marker = newMarker();
  readonly child: ChildProcess;
  #said = '';

  /** `label` is for readers of ps. */
  constructor(label: string, terminal?: Terminal) {
    // It carries both markers itself, so its child is marked from the fork on, and never passes through a shell.
    const script = `ulimit -S -x ${this.#marker.limit} 2>/dev/null; exec "$@"`;
    const argv = [process.execPath, packageFile('dist/bin/keeper.js'), label];
    this.child = spawn('bash', ['--norc', '-c', script, 'bash', ...argv], {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, [this.#marker.variable]: '1' },
      stdio: ['ignore', 'ignore', 'pipe', ...(terminal ?? []), 'ipc'],
      detached: !terminal,
    });
    this.child.stderr?.on('data', (text) => {
      this.#said += text;
    });
  }

  /** Resolves once the launch is claimed, or with why this keeper ended first. */
  async take(dir: string, plan: LaunchPlan): Promise<string | undefined> {
    const { child } = this;
    if (child.pid === undefined) await once(child, 'spawn');
    const over = new AbortController();
    child.send({ dir, plan, marker: this.#marker } satisfies Order, () => {});
    return Promise.race([
      once(child, 'message', over).then(() => undefined),
      once(child, 'close', over).then(
        ([code]) => this.#said.trim() || `its monitor process ended with ${code ?? 'a signal'}`,
      ),
    ]).finally(() => over.abort());
  }

  letGo(): void {
    if (this.child.connected) this.child.disconnect();
    this.child.stderr?.destroy();
    this.child.unref();
  }
}

function newMarker(): Required<Marker> {
  const limit = 2 ** 52 + Number(randomBytes(8).readBigUInt64BE() >> 12n);
  return { variable: `GAFFER_LAUNCH_${limit}`, limit };
}

class Pool {
  readonly #all = new Set<Keeper>();
  readonly #idle = new Map<Keeper, NodeJS.Timeout>();

  constructor(private readonly label: string) {}

  async take(dir: string, plan: LaunchPlan): Promise<string | undefined> {
    // The latest, so that those which are not needed come to their end.
    const idle = [...this.#idle.keys()].at(-1);
    if (idle) {
      this.#wake(idle);
      // It may have been killed while it waited.
      if (!(await idle.take(dir, plan)) || isClaimed(dir)) return undefined;
    }
    return this.#add().take(dir, plan);
  }

  close(): void {
    for (const keeper of this.#all) this.#drop(keeper);
  }

  #add(): Keeper {
    const keeper = new Keeper(this.label);
    const drop = () => this.#drop(keeper);
    keeper.child.on('close', drop).on('message', (report: Report) => {
      if (report === 'free') this.#idle.set(keeper, setTimeout(drop, IDLE_MS).unref());
    });
    this.#all.add(keeper);
    return keeper;
  }

  #wake(keeper: Keeper): void {
    clearTimeout(this.#idle.get(keeper));
    this.#idle.delete(keeper);
  }

  #drop(keeper: Keeper): void {
    this.#wake(keeper);
    this.#all.delete(keeper);
    keeper.letGo();
  }
}

let pool: Pool | undefined;

/** Has this process use its keepers again, until the answer is called. */
export function reuseKeepers(label: string): () => void {
  const own = new Pool(label);
  pool = own;
  return () => {
    if (pool === own) pool = undefined;
    own.close();
  };
}

/** Gives a launch to a keeper. Resolves once it is claimed, or with why the keeper ended first. */
export async function handToKeeper(dir: string, plan: LaunchPlan): Promise<string | undefined> {
  if (pool && !plan.terminal) return pool.take(dir, plan);
  const keeper = new Keeper(dir, plan.terminal);
  return keeper.take(dir, plan).finally(() => keeper.letGo());
}
