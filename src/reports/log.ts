import { createReadStream, existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { Output, type Reading } from './output.js';
import type { TestTally } from './tally.js';

const CHUNK_BYTES = 2 ** 20;
const MOST_PREFIXES = 1000;

/** The end of a prefix such as turbo's "web:test: ", pnpm's "packages/web test: ", "[web] " or "web-1  | ". */
const PREFIX_END = /[:\]|] /g;
const LONGEST_PREFIX = 120;

/** A prefix is known by a runner's last words standing behind it. */
const PREFIXED_SUMMARY = new RegExp(
  `^(\\S.{0,${LONGEST_PREFIX}}?${PREFIX_END.source})(?:${[
    /[#ℹ] duration_ms /,
    /Tests: +\d| +Tests {2}\d| {2}\d+ passing \(/,
    /test result: | +Summary \[/,
    /(?:=+ )?\d+ (?:passed|failed|errors?|skipped)\b.{0,200} in [\d.]+s/,
    /(?:ok {2}|FAIL)\t/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'gm',
);

/** Adds what the runners say in a log to the tally. False when none of them gave counts. */
export async function readLog(path: string, tally: TestTally): Promise<boolean> {
  if (!existsSync(path)) return false;
  const unprefixed = new Output();
  const prefixes = new Set<string>();
  for await (const text of linesOf(path)) {
    unprefixed.write(text);
    for (const [, prefix = ''] of text.matchAll(PREFIXED_SUMMARY)) {
      if (prefixes.size < MOST_PREFIXES) prefixes.add(prefix);
    }
  }
  const readings = [...unprefixed.end(), ...(prefixes.size > 0 ? await readPackages(path, prefixes) : [])];
  for (const reading of readings) tally.absorb(reading.tally);
  return readings.some(({ counted }) => counted);
}

/** A monorepo tool mixes its packages' lines, so each prefix is read as a log of its own. */
async function readPackages(path: string, prefixes: Set<string>): Promise<Reading[]> {
  const packages = new Map([...prefixes].map((prefix) => [prefix, { output: new Output(), lines: 0 }]));
  for await (const text of linesOf(path)) {
    for (const line of text.split('\n')) {
      for (const { index } of `${line.slice(0, LONGEST_PREFIX + 2)} `.matchAll(PREFIX_END)) {
        const own = packages.get(`${line.slice(0, index + 1)} `);
        if (!own) continue;
        own.output.write(`${line.slice(index + 2)}\n`);
        own.lines++;
        break;
      }
    }
  }
  // A single line is more likely a test that quotes a summary.
  return [...packages.values()].flatMap(({ output, lines }) => (lines > 1 ? output.end() : []));
}

/** The log without colours, many whole lines at a time. Only a line longer than a chunk is split. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let unread = '';
  for await (const chunk of createReadStream(path, { encoding: 'utf8', highWaterMark: CHUNK_BYTES })) {
    unread += chunk;
    const cut = unread.lastIndexOf('\n') + 1 || (unread.length < CHUNK_BYTES ? 0 : unread.length);
    yield plain(unread.slice(0, cut));
    unread = unread.slice(cut);
  }
  yield plain(unread);
}

const plain = (text: string): string =>
  (text.includes('\x1b') ? stripVTControlCharacters(text) : text).replaceAll('\r\n', '\n');
