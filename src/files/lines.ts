import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { ifPresent } from './records.js';

/** At most `length` bytes of a file from `start`, which counts from the end when negative. Empty without the file. */
export function readBytes(path: string, start: number, length = Number.POSITIVE_INFINITY): Buffer {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(fd);
    const from = start < 0 ? Math.max(0, size + start) : start;
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, size - from)));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from));
  } finally {
    closeSync(fd);
  }
}

/** Where the first line from `at` on starts. If none does within `reach` bytes, where the first character starts. */
export function lineStart(path: string, at: number, reach: number): number {
  if (at === 0) return 0;
  const bytes = readBytes(path, at - 1, reach);
  const newline = bytes.indexOf(0x0a);
  const startsCharacter = (byte: number) => byte >> 6 !== 0b10;
  return at + Math.max(0, newline >= 0 ? newline : bytes.subarray(1, 5).findIndex(startsCharacter));
}

/** Appends a JSON line to a log with many writers. The newline in front closes a line that a crash tore. */
export function appendLine(path: string, value: unknown): void {
  const torn = readBytes(path, -1).some((byte) => byte !== 0x0a);
  appendFileSync(path, `${torn ? '\n' : ''}${JSON.stringify(value)}\n`, { mode: 0o600 });
}

const CHUNK = 2 ** 20;

/** Reads a growing log of JSON lines, a piece at a time. Torn lines are passed over. */
export class LineReader<T> {
  #offset = 0;
  #partial: Buffer[] = [];

  constructor(readonly path: string) {}

  /** The lines completed since the last call. */
  *read(): Generator<T> {
    for (let isAtEnd = false; !isAtEnd; ) {
      const chunk = this.#next();
      isAtEnd = chunk.length < CHUNK;
      const end = chunk.lastIndexOf(0x0a) + 1;
      if (end === 0) {
        if (chunk.length > 0) this.#partial.push(chunk);
        continue;
      }
      const text = Buffer.concat([...this.#partial, chunk.subarray(0, end)]).toString();
      this.#partial = [chunk.subarray(end)];
      yield* parseLines<T>(text);
    }
  }

  #next(): Buffer {
    const chunk = readBytes(this.path, this.#offset, CHUNK);
    this.#offset += chunk.length;
    return chunk;
  }
}

export const parseLines = <T>(text: string): T[] => text.split('\n').flatMap((line) => parse<T>(line));

function parse<T>(line: string): T[] {
  try {
    return line ? [JSON.parse(line)] : [];
  } catch {
    return [];
  }
}

/** Puts the lines appended so far on the disk. */
export async function flushLines(path: string): Promise<void> {
  const file = await open(path, 'a', 0o600);
  await file.datasync().finally(() => file.close());
}
