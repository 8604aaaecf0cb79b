import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { codeOf, GafferError } from '../domain/errors.js';

/** Runs a read, and answers undefined where the file or folder does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** For a caller that one damaged record must not stop. Listing runs and boards reports those. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readRecord<T>(path: string): T | undefined {
  // Most looks find no record yet, and the error of a failed read costs many times what a stat does.
  const text = statSync(path, { throwIfNoEntry: false }) && ifPresent(() => readFileSync(path, 'utf8'));
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may hold a secret.
    throw damaged(path, 'it is not JSON');
  }
}

export const damaged = (path: string, how: string): GafferError =>
  new GafferError('unsupported_format', `${path} is damaged: ${how}. Restore it, or remove its folder.`);

export const namesIn = (dir: string): string[] => ifPresent(() => readdirSync(dir)) ?? [];

/** Makes a file that is whole or absent, even after a power cut. False when another writer came first. */
export async function createFile(path: string, text: string): Promise<boolean> {
  try {
    await publish(path, text, linkSync);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

export const writeOnce = (path: string, value: unknown): Promise<boolean> =>
  createFile(path, `${JSON.stringify(value)}\n`);

/** Writes a record once, and answers with whichever record won. */
export async function keepFirst<T>(path: string, value: T): Promise<T> {
  return readRecord<T>(path) ?? ((await writeOnce(path, value)) ? value : (readRecord<T>(path) as T));
}

/** Replaces a file so that no reader sees half of it. */
export const replaceFile = (path: string, text: string, mode?: number): Promise<void> =>
  publish(path, text, renameSync, mode);

const flush = promisify(fsync);

/** Only the flushes wait for the disk. A trip to Node's threads would cost more than any of the other calls does. */
async function publish(path: string, text: string, place: (from: string, to: string) => void, mode?: number) {
  const draft = `${path}.${randomUUID()}.draft`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    const file = openSync(draft, 'w', 0o600);
    try {
      writeFileSync(file, text);
      if (mode !== undefined) fchmodSync(file, mode);
      await flush(file);
    } finally {
      closeSync(file);
    }
    place(draft, path);
  } finally {
    ifPresent(() => unlinkSync(draft));
  }
  const folder = openSync(dirname(path), 'r');
  await flush(folder).finally(() => closeSync(folder));
}

/** The path itself, or the closest folder above it that exists. */
export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));
