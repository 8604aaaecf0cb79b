import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/records.js';
import { changes } from '../files/watch.js';
import { launchFiles } from '../process/records.js';
import { serviceState } from '../service/index.js';
import type { Home } from '../store/home.js';
import { runIds, unreleasedRuns } from '../store/runs.js';

/** What is worth reading again. */
export interface Changes {
  /** The runs that were added or removed, or whose status, events or settlement changed. */
  runs: string[];
  /** The runs whose processes have said more. */
  output: string[];
  boards: string[];
  /** Whether a part of the local service has come up or gone down. */
  service: boolean;
}

const EVERY_MS = 300;
/** An ended run changes only when it is settled or retried. Each look takes the newest, and a share of the others. */
const NEWEST = 100;
const SHARE = 400;
/** A file's time comes from a coarser clock than ours. */
const CLOCK_MS = 50;

/** Yields at once, with nothing, and then whenever something has changed. A watch for each folder would not scale. */
export async function* changesOf(home: Home, signal: AbortSignal): AsyncGenerator<Changes> {
  const since = Date.now() - CLOCK_MS;
  const [runs, output, boards] = [new Stamps(since), new Stamps(since), new Stamps(since)];
  let ids = runIds(home);
  let live: string[] = [];
  let service: string | undefined;
  let turn = 0;
  for await (const _ of changes(home.path('unreleased'), { signal, everyMs: EVERY_MS })) {
    const before = { ids, live, service };
    if (runs.changed('.', [home.path('runs')])) ids = runIds(home);
    live = unreleasedRuns(home).map(({ id }) => id);
    service = JSON.stringify(serviceState(home.dir));
    const busy = [...new Set([...before.live, ...live])];
    const share = (turn % Math.ceil(ids.length / SHARE || 1)) * SHARE;
    const looked = new Set([...busy, ...ids.slice(-NEWEST), ...ids.slice(share, share + SHARE)]);
    const changed = [...looked].filter((id) => runs.changed(id, withLog(home.path('runs', id), 'events.jsonl')));
    const found: Changes = {
      runs: [...new Set([...changed, ...difference(before.ids, ids), ...difference(ids, before.ids)])],
      output: busy.filter((id) => output.changed(id, outputFiles(home.path('runs', id, 'launches')))),
      boards: namesIn(home.path('boards')).filter((id) =>
        boards.changed(id, withLog(home.path('boards', id), 'tasks.jsonl')),
      ),
      service: service !== before.service,
    };
    if (turn++ === 0) yield { runs: [], output: [], boards: [], service: false };
    else if (found.service || found.runs.length + found.output.length + found.boards.length > 0) yield found;
  }
}

/** Remembers how files looked. Files that it has not seen count as changed if they were written after `since`. */
class Stamps {
  readonly #known = new Map<string, string>();

  constructor(private readonly since: number) {}

  changed(key: string, paths: string[]): boolean {
    const stats = paths.flatMap((path) => statOf(path) ?? []);
    const stamp = stats.map(({ mtimeMs, size }) => `${mtimeMs}:${size}`).join();
    const known = this.#known.get(key);
    this.#known.set(key, stamp);
    return known === undefined ? stats.some(({ mtimeMs }) => mtimeMs >= this.since) : known !== stamp;
  }
}

/** One folder that cannot be read must not end the stream for all. */
function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A new record changes its folder's time, but a new line changes only that of its file. */
const withLog = (dir: string, log: string): string[] => [dir, join(dir, log)];

const outputFiles = (launches: string): string[] =>
  namesIn(launches).flatMap((launch) => Object.values(launchFiles(join(launches, launch))));

function difference(all: string[], others: string[]): string[] {
  if (all === others) return [];
  const known = new Set(others);
  return all.filter((id) => !known.has(id));
}
