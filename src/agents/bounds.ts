import type { Role } from '../domain/config.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import type { AgentEvent, TurnEnd } from '../domain/turn.js';

/** How much is kept of a tool's input or output, of an error, and of a coder's last words. */
export const EXCERPT = 4096;

/** Keeps the beginning and the end of a long text. */
export const clip = (text: string, length = EXCERPT): string =>
  text.length <= length ? text : `${text.slice(0, length / 2)}\n…\n${text.slice(-length / 2)}`;

/** The end of a long text, from a whole word on: half a secret would escape redaction. */
export const lastPart = (text: string): string =>
  text.length <= EXCERPT ? text : text.slice(-EXCERPT).replace(/^\S*\s+(?=\S)/, '');

export const ANSWER_TOO_LONG: TurnEnd = {
  result: 'failed',
  message: `The agent's answer is over the limit of ${inMiB(LIMITS.answerBytes)}.`,
};

/** A coder's work is in its worktree, so only its last words are kept. Any other answer is whole or refused. */
export function bounded(end: TurnEnd, role: Role): TurnEnd {
  if (end.result !== 'completed') return { ...end, message: clip(end.message) };
  if (role === 'coder') return { result: 'completed', answer: lastPart(end.answer) };
  const texts = [end.answer, JSON.stringify(end.structured ?? null)];
  return texts.some((text) => Buffer.byteLength(text) > LIMITS.answerBytes) ? ANSWER_TOO_LONG : end;
}

/** An event, cut down to what is worth keeping in a transcript. */
export function clipped(event: AgentEvent): AgentEvent {
  switch (event.type) {
    case 'text':
      return { ...event, text: clip(event.text, 16 * EXCERPT) };
    case 'tool.started':
      return { ...event, input: clip(event.input) };
    case 'tool.finished':
      return { ...event, output: clip(event.output) };
    case 'notice':
      return { ...event, message: clip(event.message) };
    default:
      return event;
  }
}
