import type { TranscriptEntry } from '../../client/api.js';
import type { Look } from './look.js';
import { oneLine, safe } from './text.js';

/** A transcript as text, a piece at a time, with a heading wherever the source changes. */
export async function* transcriptText(entries: AsyncIterable<TranscriptEntry>, look: Look): AsyncGenerator<string> {
  let launch: string | undefined;
  let inLine = false;
  for await (const entry of entries) {
    const text = entryText(entry, look);
    if (!text) continue;
    // A process's output comes in pieces that need not end with a line.
    if (inLine && (entry.launch !== launch || entry.type !== 'output')) yield '\n';
    if (entry.launch !== launch) yield `${launch ? '\n' : ''}${look.paint('bold', `── ${oneLine(entry.source)} ──`)}\n`;
    yield text;
    launch = entry.launch;
    inLine = !text.endsWith('\n');
  }
  if (inLine) yield '\n';
}

function entryText(entry: TranscriptEntry, { paint }: Look): string {
  switch (entry.type) {
    case 'output':
      return safe(entry.text);
    case 'text':
      return block('', entry.text);
    case 'tool.started':
      return `${paint('cyan', `> ${oneLine(entry.name)}`)} ${block('  ', entry.input).trimStart() || '\n'}`;
    case 'tool.finished':
      return `${entry.failed ? `${paint('red', '  failed')}\n` : ''}${block(paint('dim', '  │ '), entry.output)}`;
    case 'steered':
      return block(paint('yellow', 'steer: '), entry.text);
    case 'notice':
      return block(paint('yellow', 'notice: '), entry.message);
    case 'finished': {
      const { end } = entry;
      if (end.result !== 'completed') return block(paint('red', `${end.result.replace('_', ' ')}: `), end.message);
      return end.structured === undefined ? '' : block('', JSON.stringify(end.structured, null, 2));
    }
    default:
      return '';
  }
}

function block(lead: string, text: string): string {
  const lines = text.trim() ? safe(text).trimEnd().split('\n') : [];
  return lines.map((line) => `${lead}${line}\n`).join('');
}
