import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inMiB, LIMITS } from '../domain/limits.js';
import { appendLine, LineReader } from '../files/lines.js';
import { keepFirst, readRecord, writeOnce } from '../files/records.js';
import type { Identity } from './identity.js';
import type { Marker } from './table.js';

/** The launcher's descriptors that become a process's standard input, output and error. */
export type Terminal = [number, number, number];

export interface LaunchPlan {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** A file to read standard input from. */
  stdin?: string;
  /** Sends stderr to stdout's file. */
  joinOutput?: boolean;
  /** For a person's program. It and its keeper stay in the launcher's session, and end when that hangs up. */
  terminal?: Terminal;
  /** In epoch milliseconds. */
  deadline: number;
  /** Counts from the launch. */
  timeoutMs?: number;
  graceMs: number;
  /** In bytes, for both files together. */
  outputLimit: number;
  /** Nothing is started if this file exists, or one of these. */
  fence?: string | string[];
  /** An ending first appends `{"cancel":true}` to the inbox, and gives the process `graceMs` to exit. */
  cancelThroughInbox?: boolean;
  /** A folder that is removed once the processes are gone, however they end. */
  scratch?: string;
  /** Folders that only this launch writes. It is ended before they fill their disk. */
  own?: string[];
}

export type Cause = 'deadline' | 'timeout' | 'output_limit' | 'disk' | 'requested';

export type Result =
  | { kind: 'exited'; code: number }
  | { kind: 'signalled'; signal: string }
  | { kind: 'unstarted'; code?: string; message: string }
  /** `removed` has the files that were deleted to make room. */
  | { kind: 'ended'; cause: Cause; removed?: string[] }
  /** The keeper died or the machine restarted. */
  | { kind: 'lost' };

/** Exists only once every process of the launch is proved gone. */
export type Exit = { at: string; durationMs: number } & Result;

/** All that a stranger needs to end the launch in its keeper's place. */
export interface Claim extends Pick<LaunchPlan, 'graceMs' | 'outputLimit' | 'cancelThroughInbox' | 'scratch'> {
  keeper: Identity;
  marker: Marker;
  at: number;
}

/** A line of the keeper's journal. The first result counts. */
export interface Note {
  main?: Identity;
  descendant?: Identity;
  /** The pid of a sandbox's own process. It is spared SIGTERM, which would kill all inside it with no grace. */
  wall?: number;
  /** Someone is about to signal the keeper, which therefore takes no other launch. */
  asked?: true;
  result?: Result;
}

/** Asks a keeper to end its launch. SIGTERM will not do: a machine that shuts down sends it too. */
export const END_SIGNAL = 'SIGUSR2';

/** Where a keeper finds its launcher's terminal. */
export const LENT: Terminal = [3, 4, 5];

export const launchFiles = (dir: string): { stdout: string; stderr: string; inbox: string } => ({
  stdout: join(dir, 'stdout'),
  stderr: join(dir, 'stderr'),
  inbox: join(dir, 'inbox'),
});

/** The records lie apart from the output, so that watching them costs nothing while the process prints. */
export const custodyDir = (dir: string): string => join(dir, 'custody');

const claimFile = (dir: string) => join(custodyDir(dir), 'claim.json');
const journalFile = (dir: string) => join(custodyDir(dir), 'journal.jsonl');
const exitFile = (dir: string) => join(custodyDir(dir), 'exit.json');

export const isClaimed = (dir: string): boolean => existsSync(claimFile(dir));
export const readClaim = (dir: string): Claim | undefined => readRecord(claimFile(dir));
export const writeClaim = (dir: string, claim: Claim): Promise<boolean> => writeOnce(claimFile(dir), claim);

export const readExit = (dir: string): Exit | undefined => readRecord(exitFile(dir));

export const recordExit = (dir: string, claim: Claim, result: Result): Promise<Exit> =>
  keepFirst(exitFile(dir), { at: new Date().toISOString(), durationMs: Math.max(0, Date.now() - claim.at), ...result });

export const readJournal = (dir: string): Note[] => [...new LineReader<Note>(journalFile(dir)).read()];

export const notedResult = (dir: string): Result | undefined => readJournal(dir).find(({ result }) => result)?.result;

export const wasAskedToEnd = (dir: string): boolean => readJournal(dir).some(({ asked }) => asked);

export function note(dir: string, line: Note): void {
  try {
    appendLine(journalFile(dir), line);
  } catch {
    // A full disk must not keep processes from being ended. The marker finds them without the journal.
  }
}

/** How a process ended, as the end of a sentence that begins with its name. */
export function describeExit(exit: Exit): string {
  switch (exit.kind) {
    case 'exited':
      return `exited with status ${exit.code}`;
    case 'signalled':
      return `was ended by ${exit.signal}`;
    case 'unstarted':
      return `could not start: ${exit.message}`;
    case 'lost':
      return 'was cut off by a crash or a restart';
    case 'ended':
      if (exit.cause === 'output_limit') return `printed more than the limit of ${inMiB(LIMITS.outputBytes)}`;
      if (exit.cause === 'disk') return 'was filling the disk';
      return exit.cause === 'requested' ? 'was cancelled' : 'ran out of time';
  }
}
