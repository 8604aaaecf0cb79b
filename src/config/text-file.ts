import { createReadStream } from 'node:fs';
import { codeOf, messageOf } from '../domain/errors.js';
import { inMiB } from '../domain/limits.js';
import { invalid } from './validate.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** A user's file as text with plain newlines. */
export const readText = async (file: string, limit: number): Promise<string> => plain(await readAsSaved(file, limit));

export const plain = (saved: string): string => saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

export const lineAt = (text: string, offset = 0): number => text.slice(0, offset).split('\n').length;

/** With its byte-order mark and its own newlines. It may be a pipe, so the limit bounds the reading itself. */
export async function readAsSaved(file: string, limit: number): Promise<string> {
  // A parent program may hand over a socket as standard input, which cannot be opened by its path.
  const stream = file === '/dev/stdin' ? process.stdin : createReadStream(file);
  let size = 0;
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (error) {
    throw unreadable(file, error);
  }
  if (size > limit) throw invalid(file, `the file is over the limit of ${inMiB(limit)}. Shorten or split it.`);
  try {
    return utf8.decode(Buffer.concat(chunks));
  } catch {
    throw invalid(file, 'the file is not UTF-8 text. Save it as UTF-8.');
  }
}

export function unreadable(path: string, error: unknown): Error {
  if (codeOf(error) === 'ENOENT') return invalid(path, 'no such file. Check the path.');
  if (codeOf(error) === 'EISDIR') return invalid(path, 'this is a folder. Name a file.');
  return invalid(path, `cannot be read: ${messageOf(error)}`);
}

/** What copying from a web page or a chat did to a line, if anything. Parsers report it as something else. */
export function pasteDamage(line: string): string | undefined {
  if (/^\s*```/.test(line)) return 'Remove the lines of the Markdown code fence.';
  if (/[\u00A0\u202F]/.test(line)) return 'This line holds a no-break space. Type a plain space in its place.';
  if (/[=[]\s*[“”‘’„]/.test(line)) return 'This line holds curly quotes. Type "straight quotes" in their place.';
  return undefined;
}
