// Keeps what is on the screen up to date, from the server's one stream of changes.
import type { QueryFilters } from '@tanstack/react-query';
import type { Read } from '../../protocol.js';
import { address } from './address.js';
import { queries } from './calls.js';
import { Store } from './store.js';

interface Changes {
  runs: string[];
  output: string[];
  boards: string[];
  service: boolean;
}

export const connection = new Store<'connecting' | 'live' | 'lost'>('connecting');

const RECONNECT_MS = 1000;
const FIRST_CONNECT_MS = 300;
/** Work that is merged by hand or done on another host, and an edit to a plan, change nothing in the home. */
const UNANNOUNCED: Read[] = ['inbox', 'activity', 'history', 'run', 'board', 'tasks', 'target'];
const UNANNOUNCED_MS = 15_000;
const PAUSE_MS: Partial<Record<Read, number>> = { spend: 3000, repos: 3000, service: 3000, diff: 1500, inbox: 500 };

/** Resolves once the stream has begun, or is slow to. What is read before it begins must be read again. */
export function followChanges(): Promise<void> {
  let source: EventSource | undefined;
  let timer: number | undefined;
  const connect = () => {
    source?.close();
    clearTimeout(timer);
    // A browser allows a server six connections, which tabs in the background would use up.
    if (document.hidden) return;
    let isFirst = true;
    source = new EventSource(address('/api/changes'));
    source.onmessage = ({ data }) => {
      if (!isFirst) apply(JSON.parse(data));
      else if (queries.getQueryCache().getAll().length > 0) void refresh();
      connection.set('live');
      isFirst = false;
    };
    source.onerror = () => {
      connection.set('lost');
      source?.close();
      timer = setTimeout(connect, RECONNECT_MS);
    };
  };
  connect();
  document.addEventListener('visibilitychange', connect);
  const lookAgain = () => {
    if (!document.hidden) for (const name of UNANNOUNCED) void refresh(name);
  };
  setInterval(lookAgain, UNANNOUNCED_MS);
  // The user may be back from an editor or a terminal.
  addEventListener('focus', lookAgain);
  return new Promise((resolve) => {
    connection.subscribe(resolve);
    setTimeout(resolve, FIRST_CONNECT_MS);
  });
}

function apply({ runs, output, boards, service }: Changes): void {
  if (service) return void refresh();
  for (const run of runs) void refresh('run', run);
  for (const run of new Set([...runs, ...output])) for (const name of ['logs', 'log'] as const) void refresh(name, run);
  if (boards.length > 0) void refresh('tasks');
  if (runs.length + boards.length === 0) return;
  for (const name of ['inbox', 'activity', 'spend', 'board', 'repos', 'service'] as const) void refresh(name);
}

/** For each refresh under way, whether it must be done once more. */
const wanted = new Map<string, boolean>();

/** Reads again, one reading at a time, and rests at least as long as that took. */
async function refresh(name?: Read, run?: string): Promise<void> {
  const key = `${name} ${run}`;
  const isUnderWay = wanted.has(key);
  wanted.set(key, true);
  if (isUnderWay) return;
  const filters: QueryFilters = name ? { queryKey: run ? [name, { run }] : [name] } : {};
  while (wanted.get(key)) {
    // A reading that began before the change may have missed it.
    await queries.refetchQueries({ ...filters, fetchStatus: 'fetching' }, { cancelRefetch: false });
    wanted.set(key, false);
    const start = performance.now();
    await queries.invalidateQueries(filters, { cancelRefetch: false });
    const pause = Math.max((name && PAUSE_MS[name]) ?? 200, performance.now() - start);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
  wanted.delete(key);
}
