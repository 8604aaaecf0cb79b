import { inMiB, LIMITS } from '../domain/limits.js';

/** Splits at line feeds only, since JSON may hold the other line separators, and refuses an endless line. */
export async function* lines(stream: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let parts: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length; ) {
      const feed = chunk.indexOf(0x0a, start);
      const end = feed === -1 ? chunk.length : feed;
      parts.push(chunk.subarray(start, end));
      length += end - start;
      start = end + 1;
      if (length > LIMITS.eventLineBytes)
        throw new Error(`a line is over the limit of ${inMiB(LIMITS.eventLineBytes)}`);
      if (feed === -1) break;
      yield Buffer.concat(parts).toString();
      parts = [];
      length = 0;
    }
  }
  if (length > 0) yield Buffer.concat(parts).toString();
}

/** Wrappers and plugins print the odd banner. More lines in a row than this are not a protocol. */
const STRAY_LINES = 50;

/** The JSON objects in a stream. Stray text goes to stderr. */
export async function* jsonLines(stream: AsyncIterable<Uint8Array>): AsyncGenerator<object> {
  let strays = 0;
  for await (const line of lines(stream)) {
    if (line.startsWith('{')) {
      strays = 0;
      yield JSON.parse(line);
    } else if (line.trim()) {
      if (++strays > STRAY_LINES) throw new Error(`text instead of JSON, such as "${line.slice(0, 80)}"`);
      process.stderr.write(`${line}\n`);
    }
  }
}
