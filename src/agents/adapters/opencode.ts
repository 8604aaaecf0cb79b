// OpenCode, over the HTTP API of `opencode serve`.

import { writesFiles } from '../../domain/config.js';
import { deferred } from '../../domain/deferred.js';
import type { TurnEnd } from '../../domain/turn.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';
import type { Adapter, Conversation, Driver } from '../adapter.js';
import { describeCall } from '../content.js';
import { CUT_OFF, endFor } from '../provider.js';
import { type Server, serve } from './opencode-server.js';

interface OpenCodeError {
  name: string;
  data?: { message?: string; statusCode?: number; isRetryable?: boolean; responseBody?: string };
}

type Part = { id: string; messageID: string } & (
  | { type: 'text'; text: string; time?: { end?: number } }
  | { type: 'tool'; tool: string; state: { status: string; input: unknown; output?: string; error?: string } }
  | {
      type: 'step-finish';
      cost: number;
      tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
    }
);

interface Info {
  id: string;
  role: string;
  /** The user's message that this one answers. */
  parentID: string;
  /** Why the model stopped. */
  finish?: string;
  error?: OpenCodeError;
}

type Status = { type: 'idle' | 'busy' } | { type: 'retry'; attempt: number; message: string; next: number };

type Event = { properties: { sessionID?: string } } & (
  | { type: 'message.updated'; properties: { info: Info } }
  | { type: 'message.part.updated'; properties: { part: Part } }
  | { type: 'message.part.delta' }
  | { type: 'session.status'; properties: { status: Status } }
  | { type: 'session.error'; properties: { error: OpenCodeError } }
  | { type: 'permission.asked' | 'question.asked'; properties: { id: string } }
);

const rules = (action: string, ...permissions: string[]) =>
  permissions.map((permission) => ({ permission, pattern: '*', action }));

const CODER = rules('deny', 'question', 'plan_enter', 'plan_exit');
// OpenCode's own "plan" agent can write through its shell.
const READ_ONLY = [...rules('deny', '*'), ...rules('allow', 'read', 'grep', 'glob', 'list', 'external_directory')];
const NO_INSTRUCTIONS = { OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_DISABLE_CLAUDE_CODE_PROMPT: '1' };

export const open: Adapter = async (driver) => {
  const { agent, role, resume } = driver.turn;
  if (agent.model?.includes('/') === false) {
    throw new Error(`the model "${agent.model}" needs its provider, as in "provider/model". See: opencode models`);
  }
  const server = await serve(driver, writesFiles(role) ? {} : NO_INSTRUCTIONS);
  // A title of ours saves a request to the model.
  const fresh = { title: `Gaffer ${role}`, permission: writesFiles(role) ? CODER : READ_ONLY };
  const { id } = await (resume ? server.call<Info>(`/session/${resume.id}`) : server.call<Info>('/session', fresh));
  driver.emit({ type: 'session', session: { id } });
  const opencode = new OpenCode(driver, server, id);
  await server.listen<Event>((event) => opencode.handle(event));
  return opencode;
};

class OpenCode implements Conversation {
  #rest = deferred<TurnEnd>();
  #isBusy = false;
  #reply?: Info & { texts: string[] };
  #error?: OpenCodeError;
  #usage = NO_USAGE;
  /** The text of each of the user's messages, by its id. */
  readonly #said = new Map<string, string>();
  /** A part is sent again whenever it changes. */
  readonly #shown = new Set<string>();

  constructor(
    private readonly driver: Driver,
    private readonly server: Server,
    private readonly sessionId: string,
  ) {}

  async prompt(text: string): Promise<TurnEnd> {
    this.#rest = deferred();
    this.#said.clear();
    await this.server.call(`/session/${this.sessionId}/prompt_async`, this.#message(text));
    return this.#rest.promise;
  }

  /** A busy session reads a new message at its next step. `noReply` keeps an idle one from starting on it. */
  steer(text: string): Promise<unknown> {
    return this.server.call(`/session/${this.sessionId}/message`, { ...this.#message(text), noReply: true });
  }

  cancel(): Promise<unknown> {
    return this.server.call(`/session/${this.sessionId}/abort`, {});
  }

  handle({ type, properties }: Event): void {
    // These come from OpenCode's own subagents too.
    if (type === 'message.part.updated' && properties.part.type === 'step-finish') this.#count(properties.part);
    if (type === 'message.part.delta') this.driver.streaming();
    if (type === 'question.asked') this.#answer(`/question/${properties.id}/reject`, {});
    if (type === 'permission.asked') {
      this.#answer(`/permission/${properties.id}/reply`, {
        reply: writesFiles(this.driver.turn.role) ? 'once' : 'reject',
      });
    }
    if (type === 'session.status' && properties.status.type === 'retry') this.#retrying(properties.status);
    if (properties?.sessionID !== this.sessionId) return;

    if (type === 'message.updated' && properties.info.role === 'assistant') this.#replying(properties.info);
    if (type === 'message.part.updated') this.#show(properties.part);
    if (type === 'session.error') {
      this.#error = properties.error;
      if (!this.#isBusy) this.#rest.resolve(this.#end());
    }
    if (type === 'session.status') {
      if (this.#isBusy && properties.status.type === 'idle') this.#rest.resolve(this.#end());
      this.#isBusy = properties.status.type !== 'idle';
    }
  }

  #message(text: string): object {
    const { agent, schema } = this.driver.turn;
    const [providerID, ...name] = agent.model?.split('/') ?? [];
    return {
      parts: [{ type: 'text', text }],
      model: providerID && { providerID, modelID: name.join('/') },
      // Not `format`, which forces a tool call. Thinking models refuse that.
      system: schema && `End with your answer in a json fence. Its JSON Schema is: ${JSON.stringify(schema)}`,
    };
  }

  #answer(path: string, body: object): void {
    this.server.call(path, body).catch(({ message }) => this.driver.emit({ type: 'notice', message }));
  }

  #replying(info: Info): void {
    if (info.id === this.#reply?.id) {
      Object.assign(this.#reply, info);
      return;
    }
    this.#reply = { ...info, texts: [] };
    this.#error = undefined;
    // Ids ascend, and a reply takes in every message up to its parent.
    for (const [id, text] of this.#said) if (id <= info.parentID) this.driver.heard(text);
  }

  #show(part: Part): void {
    const { driver } = this;
    if (part.type === 'text' && part.messageID !== this.#reply?.id) this.#said.set(part.messageID, part.text);
    else if (part.type === 'text' && part.time?.end && this.#isNew(part.id)) {
      this.#reply?.texts.push(part.text);
      driver.emit({ type: 'text', text: part.text });
    } else if (part.type === 'tool' && part.state.status !== 'pending') {
      const { id, tool: name, state } = part;
      if (this.#isNew(id)) driver.emit({ type: 'tool.started', id, ...describeCall(name, state.input) });
      if (state.status === 'running' || !this.#isNew(`${id} finished`)) return;
      driver.emit({
        type: 'tool.finished',
        id,
        failed: state.status === 'error',
        output: state.output ?? state.error ?? '',
      });
    }
  }

  #isNew(id: string): boolean {
    return !this.#shown.has(id) && Boolean(this.#shown.add(id));
  }

  #count({ id, tokens, cost }: Part & { type: 'step-finish' }): void {
    if (!this.#isNew(id)) return;
    const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
    this.#usage = addUsage(this.#usage, { inputTokens, outputTokens: tokens.output + tokens.reasoning, costUsd: cost });
    this.driver.emit({ type: 'usage', usage: this.#usage });
  }

  /** A retry carries no status. But a wait of twice OpenCode's own backoff is one that the provider asked for. */
  #retrying({ attempt, message, next }: Status & { type: 'retry' }): void {
    if (next - Date.now() > 2000 * 2 ** attempt) this.driver.giveUp(endFor({ status: 429, message, resetAt: next }));
    else this.driver.emit({ type: 'notice', message: `Retrying: ${message}` });
  }

  #end(): TurnEnd {
    const error = this.#error ?? this.#reply?.error;
    if (this.#reply?.finish === 'length' && !error) return CUT_OFF;
    if (this.#reply && !error) return { result: 'completed', answer: this.#reply.texts.join('\n') };
    if (!error) return { result: 'failed', message: 'OpenCode came to rest without a reply.' };
    const { message = error.name, statusCode, isRetryable, responseBody: body } = error.data ?? {};
    const status = error.name === 'ProviderAuthError' ? 401 : (statusCode ?? (isRetryable ? null : undefined));
    return endFor({ status, message, body });
  }
}
