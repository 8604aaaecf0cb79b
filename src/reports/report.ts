import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { inMiB, LIMITS } from '../domain/limits.js';
import { readBytes } from '../files/lines.js';
import type { TestTally } from './tally.js';

/** Some file systems round a file's time down to two seconds. */
const FILE_CLOCK_MS = 2000;

/** Adds one report file to the tally. Throws the reason when its counts cannot be trusted. */
export async function readReport(path: string, since: number, tally: TestTally): Promise<void> {
  const { size, mtimeMs } = await stat(path);
  if (mtimeMs < since - FILE_CLOCK_MS) throw new Error('it is stale: it was written before the check started');
  if (size > LIMITS.reportBytes) throw new Error(`it is over the limit of ${inMiB(LIMITS.reportBytes)}`);
  if (size === 0) throw new Error('it is empty');

  const opening = readBytes(path, 0, 1024).toString();
  const [preamble = ''] = /^\ufeff?[\r\n]*/.exec(opening) ?? [];
  const read = /^\s*</.test(opening) ? (await import('./junit.js')).readJunit : (await import('./tap.js')).readTap;
  await read(createReadStream(path, { encoding: 'utf8', start: Buffer.byteLength(preamble), end: size }), tally);
}
