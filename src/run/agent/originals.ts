// Events and outcomes are redacted, and agents must be given the words themselves. Those stay with the coder's launch,
// beside its prompt and its output, which are not redacted either.

import { appendLine, LineReader } from '../../files/lines.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { OpenRun } from '../open-run.js';

const filesOf = (folder: RunFolder): string[] =>
  folder.events
    .of('agent.started')
    .filter(({ role }) => role === 'coder')
    .map(({ launch }) => folder.path('launches', launch, 'originals.jsonl'));

/** Keeps what was said to or by the latest coder, if redaction would change it. */
export function keepOriginal(run: OpenRun, text: string): void {
  const [shown, file] = [run.redact(text), filesOf(run.folder).at(-1)];
  if (file && shown !== text) appendLine(file, { shown, text });
}

export function originalOf(folder: RunFolder, shown: string): string {
  const kept = filesOf(folder).flatMap((file) => [...new LineReader<{ shown: string; text: string }>(file).read()]);
  return kept.find((original) => original.shown === shown)?.text ?? shown;
}
