// pi, over its RPC mode.

import { writesFiles } from '../../domain/config.js';
import { deferred } from '../../domain/deferred.js';
import type { TurnEnd } from '../../domain/turn.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';
import type { Adapter, Conversation, Driver } from '../adapter.js';
import { type Content, describeCall, textOf } from '../content.js';
import type { Program } from '../program.js';
import { CUT_OFF, endFor, type ProviderError, Retries } from '../provider.js';
import type { Turn } from '../turn.js';

type PiUsage = Record<'input' | 'cacheRead' | 'cacheWrite' | 'output', number> & { cost: { total: number } };

interface Reply {
  role: 'assistant';
  content: Content;
  usage: PiUsage;
  stopReason: string;
  errorMessage?: string;
}

interface Response<T = unknown> {
  type: 'response';
  id?: string;
  success: boolean;
  error?: string;
  data: T;
}

type Message =
  | Response
  | { type: 'message_end'; message: Reply | { role: 'user'; content: Content } }
  | { type: 'tool_execution_start'; toolCallId: string; toolName: string; args: unknown }
  | { type: 'tool_execution_end'; toolCallId: string; isError: boolean; result?: { content: Content } }
  | { type: 'compaction_end'; result?: { usage?: PiUsage } }
  | { type: 'auto_retry_start'; attempt: number; errorMessage: string }
  | { type: 'extension_ui_request'; id: string }
  | { type: 'message_update' | 'agent_settled' };

// Extensions stay on for every role, since some of them provide models. The list of tools holds for them too.
const READ_ONLY = ['--tools', 'read,grep,find,ls', '--no-mcp', '--no-context-files', '--no-skills', '--no-approve'];

const argumentsFor = ({ agent, role, resume }: Turn): string[] => [
  ...['--mode', 'rpc'],
  ...(writesFiles(role) ? [] : READ_ONLY),
  ...(agent.model ? ['--model', agent.model] : []),
  ...(resume ? ['--session', resume.id] : []),
  ...agent.args,
];

export const open: Adapter = async (driver) => {
  const pi = new Pi(driver, driver.start([driver.turn.agent.command ?? 'pi', ...argumentsFor(driver.turn)]));
  const { sessionId } = await pi.command<{ sessionId: string }>({ type: 'get_state' });
  driver.emit({ type: 'session', session: { id: sessionId } });
  return pi;
};

class Pi implements Conversation {
  #settled = deferred<void>();
  #reply?: Reply;
  #usage = NO_USAGE;
  readonly #retries: Retries;
  /** The error that pi last thought worth a retry. */
  #retried?: string;

  constructor(
    private readonly driver: Driver,
    private readonly program: Program,
  ) {
    this.#retries = new Retries(driver);
    program.listen<Message>((message) => this.#handle(message));
  }

  async command<T>(command: object): Promise<T> {
    const response = await this.program.ask<Response<T>>((id) => ({ id, ...command }));
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  async prompt(message: string): Promise<TurnEnd> {
    this.#settled = deferred();
    const { disposition } = await this.command<{ disposition: string }>({ type: 'prompt', message });
    if (disposition === 'handled') throw new Error('an extension kept the prompt from the model');
    await this.#settled.promise;
    // A steer that came too late would stay queued, and be read twice.
    await this.command({ type: 'clear_queue' });
    if (!this.#reply) throw new Error('it came to rest without a reply');
    const { stopReason, errorMessage = stopReason, content } = this.#reply;
    if (stopReason === 'error' || stopReason === 'aborted') return endFor(this.#errorOf(errorMessage));
    return stopReason === 'length' ? CUT_OFF : { result: 'completed', answer: textOf(content) };
  }

  steer(message: string): Promise<unknown> {
    return this.command({ type: 'steer', message });
  }

  async cancel(): Promise<void> {
    // An abort alone goes on to the queued steers.
    await this.command({ type: 'clear_queue' });
    await this.command({ type: 'abort' });
  }

  #handle(event: Message): void {
    const { driver } = this;
    switch (event.type) {
      case 'response':
        this.program.reply(event.id, event);
        break;
      case 'message_update':
        driver.streaming();
        break;
      case 'message_end':
        if (event.message.role === 'user') driver.heard(textOf(event.message.content));
        if (event.message.role === 'assistant') this.#replied(event.message);
        break;
      case 'tool_execution_start':
        driver.emit({ type: 'tool.started', id: event.toolCallId, ...describeCall(event.toolName, event.args) });
        break;
      case 'tool_execution_end': {
        const output = textOf(event.result?.content);
        driver.emit({ type: 'tool.finished', id: event.toolCallId, failed: event.isError, output });
        break;
      }
      case 'compaction_end':
        if (event.result?.usage) this.#count(event.result.usage);
        break;
      case 'auto_retry_start':
        this.#retried = event.errorMessage;
        this.#retries.allow(this.#errorOf(event.errorMessage), event.attempt);
        break;
      case 'extension_ui_request':
        // Nobody is there to answer an extension's dialog.
        this.program.send({ type: 'extension_ui_response', id: event.id, cancelled: true });
        break;
      case 'agent_settled':
        this.#settled.resolve();
        break;
    }
  }

  /** What pi retries without a status got no answer, as with a timeout or a stream that broke off. */
  #errorOf(message: string): ProviderError {
    return { message, status: errorIn(message).status ?? (message === this.#retried ? null : undefined) };
  }

  #replied(reply: Reply): void {
    this.#reply = reply;
    const text = textOf(reply.content);
    if (text) this.driver.emit({ type: 'text', text });
    this.#count(reply.usage);
  }

  #count({ input, cacheRead, cacheWrite, output, cost }: PiUsage): void {
    const inputTokens = input + cacheRead + cacheWrite;
    this.#usage = addUsage(this.#usage, { inputTokens, outputTokens: output, costUsd: cost.total });
    this.driver.emit({ type: 'usage', usage: this.#usage });
  }
}

/** pi has no field for a status. It starts its error with one: `429: …`, `OpenAI API error (429): …`, or Google's JSON. */
export function errorIn(message: string): ProviderError {
  if (message.startsWith('You have hit your ChatGPT usage limit')) return { status: 429, message };
  const status = /^(?:[\w -]+ \(|\{.*?"code\\?": ?)?([45]\d\d)\b/s.exec(message)?.[1];
  return { status: status ? Number(status) : undefined, message };
}
