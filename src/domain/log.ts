import type { Role } from './config.js';
import type { EventOf } from './events.js';
import type { TranscriptEntry } from './turn.js';

/** What one of a run's processes has said. */
export interface Log {
  name: string;
  /** Who speaks, such as "coder, round 1". */
  source: string;
  role: Role | EventOf<'command.started'>['purpose'];
  round: number;
  /** The file, as a check's `log` names it. */
  path: string;
  size: number;
  running: boolean;
}

/** Bytes of a log. Each end moves on to the start of a line, so ranges that meet lose and repeat nothing. */
export interface LogRange {
  /** Counts from the end when negative. Default: 0. */
  from?: number;
  /** Default: 64 KiB. */
  length?: number;
}

export interface LogPart {
  from: number;
  to: number;
  /** Of the whole log. */
  size: number;
  entries: TranscriptEntry[];
}
