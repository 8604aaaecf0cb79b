import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import { LIMITS } from '../../domain/limits.js';
import type { Driver } from '../adapter.js';
import { describeCall, textOf } from '../content.js';

/** Gathers the pieces in which an ACP agent streams one prompt's work into whole events. */
export class AcpTranscript {
  #text = '';
  #lastText = '';
  readonly #tools = new Map<string, ToolCallUpdate & { isShown?: boolean }>();

  constructor(private readonly driver: Driver) {}

  add(update: SessionUpdate): void {
    if (update.sessionUpdate.endsWith('_chunk')) this.driver.streaming();
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#tool(update);
    if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return;
    this.#text += update.content.text;
    // What is kept is still too long for an answer, so the cut cannot pass for the whole.
    if (this.#text.length > 2 * LIMITS.answerBytes) this.#text = this.#text.slice(-LIMITS.answerBytes - 1);
  }

  lastWords(): string {
    return this.#text || this.#lastText;
  }

  /** An agent need not report the end of the calls that a cancel cut off. */
  close(): void {
    this.#showText();
    for (const toolCallId of this.#tools.keys()) this.#tool({ toolCallId, status: 'failed' });
  }

  #showText(): void {
    if (!this.#text) return;
    this.driver.emit({ type: 'text', text: this.#text });
    this.#lastText = this.#text;
    this.#text = '';
  }

  #tool(update: ToolCallUpdate): void {
    const id = update.toolCallId;
    if (!this.#tools.has(id)) this.#showText();
    const tool = { ...this.#tools.get(id), ...update };
    const { status, kind, title, rawInput, content } = tool;
    this.#tools.set(id, tool);
    // A call's input can still be on its way while it is pending.
    if (status === 'pending' && rawInput) return;

    if (!tool.isShown) {
      const name = kind ?? 'tool';
      const call = rawInput
        ? describeCall(name, rawInput)
        : { name: name.replace('execute', 'shell'), input: title ?? '' };
      this.driver.emit({ type: 'tool.started', id, ...call });
      tool.isShown = true;
    }
    if (status !== 'completed' && status !== 'failed') return;
    this.#tools.delete(id);
    const output = textOf(content?.flatMap((part) => (part.type === 'content' ? [part.content] : [])));
    this.driver.emit({ type: 'tool.finished', id, failed: status === 'failed', output });
  }
}
