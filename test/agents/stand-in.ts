// A shell script in Claude Code's place, for what no healthy agent does on request.
import { writeFile } from 'node:fs/promises';

export const sends = (message) => `echo '${JSON.stringify(message)}'`;

export const result = (more) =>
  sends({ type: 'result', subtype: 'success', is_error: false, result: 'Done.', ...more });

export function costing(costUSD, more) {
  const tokens = { inputTokens: 100, cacheReadInputTokens: 0, cacheCreationInputTokens: 0, outputTokens: 10 };
  return result({ modelUsage: { model: { ...tokens, costUSD } }, ...more });
}

/** Opens a conversation that can be resumed. */
export const REPLY = [
  sends({ type: 'system', subtype: 'init', session_id: 'conversation' }),
  sends({ type: 'assistant', message: { content: [{ type: 'text', text: 'Working.' }] } }),
].join('\n');

const OPENING = String.raw`#!/bin/bash
[ "$1" = --version ] && exec echo "9.8.7 (Fake)"
while read -r prompt && [[ $prompt =~ request_id\":(\"[^\"]*\") ]]; do
  echo "{\"type\":\"control_response\",\"response\":{\"request_id\":${'$'}{BASH_REMATCH[1]}}}"
done`;

/** Writes the script to `command`. Its `lines` run once it has read its prompt into `$prompt`. */
export async function standIn(command, ...lines) {
  await writeFile(command, [OPENING, ...lines].join('\n'), { mode: 0o755 });
  return { kind: 'claude', command, args: [] };
}
