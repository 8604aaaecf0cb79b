import { stripVTControlCharacters } from 'node:util';
import type { Forge } from '../forge.js';

const KEPT_LENGTH = 256_000;
const EXCERPT_LENGTH = 4000;

/** What runners put before a line: the time, and GitLab's name of the stream and marks of sections. */
const DECORATION = /^\d{4}-\S+Z (\d\d[OE][ +])?|section_(start|end):\d+:[^\r]*\r/g;
const ERROR = /^(##\[error\]|::error|\s*❌)/;

/** The lines of a job's log that lead up to its last error. Its check says only that it failed. */
export async function jobLogOf(forge: Forge, log: string): Promise<string> {
  const decoder = new TextDecoder();
  let end = '';
  for await (const bytes of (await forge.jobLog(log)) ?? []) {
    end = (end + decoder.decode(bytes, { stream: true })).slice(-KEPT_LENGTH);
  }
  const lines = stripVTControlCharacters(end)
    .split('\n')
    .map((line) => line.replace(DECORATION, '').trimEnd());
  // What follows the error is the runner's cleaning up.
  const lastError = lines.findLastIndex((line) => ERROR.test(line));
  return lines
    .slice(0, lastError + 1 || undefined)
    .join('\n')
    .trim()
    .slice(-EXCERPT_LENGTH);
}
