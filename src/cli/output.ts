import type { DocumentFlags } from './options.js';
import { type Look, painter } from './render/look.js';
import { jsonText, safe } from './render/text.js';

/** A reader that has seen enough, such as `head`, ends the command quietly. Progress that nobody reads is dropped. */
export function guardOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') process.exit();
    note(`error: Could not write the output: ${error.message}`);
    process.exit(1);
  });
}

/** Writes to stdout at the pace of its reader. The text must have been made safe already. */
export async function write(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await new Promise((resolve) => process.stdout.once('drain', resolve));
}

export const print = (lines: string[]): Promise<void> => write(lines.map((line) => `${line}\n`).join(''));

export const printJson = (value: unknown): Promise<void> => print([jsonText(value, 2)]);

export async function printDocument(work: object, { document }: DocumentFlags): Promise<void> {
  const value = document ? document(work) : work;
  if (value) await printJson(value);
}

/** What is being redrawn at the foot of the terminal, and has to give way to a note. */
export const redrawn = new Set<{ clear(): void }>();

/** Tells the user something in passing, on stderr. */
export function note(message: string): void {
  for (const frame of redrawn) frame.clear();
  process.stderr.write(`${safe(message)}\n`);
}

export const lookOf = (stream: NodeJS.WriteStream = process.stdout): Look => ({
  paint: painter(Boolean(stream.isTTY) && stream.hasColors()),
  columns: stream.columns || Number.POSITIVE_INFINITY,
  now: Date.now(),
});
