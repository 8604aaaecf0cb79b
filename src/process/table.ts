import { refused } from '../domain/errors.js';
import { procTable } from './proc-table.js';
import { psTable } from './ps-table.js';

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The pid of the process that founded its session. */
  session: number;
  /** When it started, in the table's own unit. */
  start: number;
  zombie: boolean;
}

/** What a process hands down to everything that it starts. */
export interface Marker {
  /** The name of an environment variable. */
  variable: string;
  /** A soft limit on file locks, which Linux passes on but never enforces. It outlasts `env -i`. */
  limit?: number;
}

/** The operating system's processes. A method throws when it cannot tell, and never guesses. */
export interface ProcessTable {
  /** Differs after every restart of the machine. */
  boot(): string;
  entry(pid: number): ProcessEntry | undefined;
  entries(wanted?: (pid: number) => boolean): ProcessEntry[];
  /** Those of the entries that carry the marker. */
  marked(entries: ProcessEntry[], marker: Marker): ProcessEntry[];
  /** The pid that was handed out last, where the system tells. */
  lastPid(): number | undefined;
  kill(pid: number, signal: NodeJS.Signals): void;
}

let chosen: ProcessTable | undefined;

/** The table of the machine that we run on. */
export function systemTable(): ProcessTable {
  chosen ??= tableFor(process.platform);
  return chosen;
}

export function tableFor(platform: NodeJS.Platform): ProcessTable {
  if (platform === 'linux') return procTable();
  if (platform === 'darwin') return psTable();
  throw refused(`Gaffer runs on Linux and macOS, not on ${platform}. On Windows, run it in WSL.`);
}
