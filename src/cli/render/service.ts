import type { ServiceStatus } from '../../client/api.js';
import type { Look } from './look.js';
import { oneLine } from './text.js';

/** `runs` is the link to the list of runs. */
export function serviceLines(
  { temporal, worker, repos = [] }: ServiceStatus,
  { home, runs }: { home: string; runs: string | null },
  { paint }: Look,
): string[] {
  const state = (pid: number | null) =>
    pid === null ? paint('yellow', 'down') : `${paint('green', 'up')}, pid ${pid}`;
  const rows = {
    Temporal: temporal.pid === null && temporal.address ? 'not run by this home' : state(temporal.pid),
    Address: temporal.address && oneLine(temporal.address),
    UI: temporal.ui && oneLine(runs ?? temporal.ui),
    Worker: state(worker.pid),
    Open: repos.map(oneLine).join(', '),
    Home: oneLine(home),
  };
  return Object.entries(rows).flatMap(([label, value]) => (value ? [paint('dim', label.padEnd(10)) + value] : []));
}
