import { type ProcessTable, systemTable } from './table.js';

/** One process, for all time. A pid alone is handed out again. */
export interface Identity {
  pid: number;
  start: number;
  boot: string;
}

export type Presence = 'present' | 'absent' | 'unknown';

let own: Identity | undefined;

export function self(): Identity {
  own ??= identify(process.pid) as Identity;
  return own;
}

/** The identity of the live process that has this pid now. */
export function identify(pid: number, table: ProcessTable = systemTable()): Identity | undefined {
  const entry = table.entry(pid);
  return entry && !entry.zombie ? { pid, start: entry.start, boot: table.boot() } : undefined;
}

export function probe({ pid, start, boot }: Identity, table: ProcessTable = systemTable()): Presence {
  try {
    return boot === table.boot() && identify(pid, table)?.start === start ? 'present' : 'absent';
  } catch {
    return 'unknown';
  }
}

/** Signals a process only if it is provably the one meant. True when the signal was sent. */
export function signal(identity: Identity, name: NodeJS.Signals, table: ProcessTable = systemTable()): boolean {
  if (probe(identity, table) !== 'present') return false;
  try {
    table.kill(identity.pid, name);
    return true;
  } catch {
    // It has just ended, or is another user's. A probe tells which.
    return false;
  }
}
