import { finished } from 'node:stream/promises';
import type { LogEntry } from '@temporalio/worker';
import { createStream } from 'rotating-file-stream';
import { messageOf } from '../domain/errors.js';

const SIZE = '10M';
const OLDER_FILES = 4;

export interface LogFile {
  write(line: string): void;
  close(): Promise<void>;
}

/** `worker.log` in `dir`, with its predecessors as `worker.log.1` and so on. */
export function openLog(dir: string): LogFile {
  const open = () =>
    createStream('worker.log', { path: dir, size: SIZE, rotate: OLDER_FILES, mode: 0o600 }).on('error', (error) =>
      console.error(`The worker's log cannot be written: ${messageOf(error)}`),
    );
  let stream = open();
  return {
    write(line) {
      // A full disk costs the lines written meanwhile, and not the worker or the rest of its log.
      if (stream.errored) stream = open();
      if (stream.writable) stream.write(line);
    },
    close: () => finished(stream.end()).catch(() => {}),
  };
}

/** One entry as a line of JSON. Whoever has a task token can complete that activity, so it is left out. */
export function logLine({ timestampNanos, level, message, meta }: LogEntry): string {
  const { taskToken: _, ...fields } = meta ?? {};
  const head = { time: new Date(Number(timestampNanos / 1_000_000n)), level: level.toLowerCase(), message };
  const detail = 'message' in fields ? { detail: fields.message } : {};
  return `${JSON.stringify({ ...head, ...fields, ...detail, ...head }, plain)}\n`;
}

function plain(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (!(value instanceof Error)) return value;
  return { name: value.name, message: value.message, stack: value.stack, cause: value.cause };
}
