// Any agent that speaks the Agent Client Protocol.

import { setImmediate } from 'node:timers/promises';
// Token counts are still in the protocol's unstable part.
import * as acp from '@agentclientprotocol/sdk/unstable';
import { writesFiles } from '../../domain/config.js';
import type { TurnEnd } from '../../domain/turn.js';
import { addUsage, NO_USAGE } from '../../domain/usage.js';
import type { Adapter, Conversation, Driver } from '../adapter.js';
import { underBash } from '../command.js';
import type { Program } from '../program.js';
import { endFor } from '../provider.js';
import { AcpTranscript } from './acp-transcript.js';

const AUTH_REQUIRED = -32000;
const READING: acp.ToolKind[] = ['read', 'search', 'think'];

export const open: Adapter = async (driver) => {
  const conversation = new Acp(driver, driver.start(underBash(driver.turn.agent)));
  await conversation.openSession().catch((error) => {
    if (error.code === AUTH_REQUIRED) driver.giveUp(endOf(error));
    throw error;
  });
  return conversation;
};

class Acp implements Conversation {
  readonly #agent: acp.ClientContext;
  #sessionId = '';
  /** Set while a prompt runs. At other times an agent's updates replay the past. */
  #transcript?: AcpTranscript;
  #isCancelled = false;
  #usage = NO_USAGE;

  constructor(
    private readonly driver: Driver,
    private readonly program: Program,
  ) {
    const readable = new ReadableStream<acp.AnyMessage>({
      start: (controller) => program.listen<acp.AnyMessage>((message) => controller.enqueue(message)),
    });
    const writable = new WritableStream<acp.AnyMessage>({ write: (message) => program.send(message) });
    this.#agent = acp
      .client({ name: 'gaffer' })
      .onRequest(acp.methods.client.session.requestPermission, ({ params }) => ({ outcome: this.#decide(params) }))
      .onNotification(acp.methods.client.session.update, ({ params }) => this.#update(params.update))
      .connect({ readable, writable }).agent;
  }

  async openSession(): Promise<void> {
    const { agent, resume } = this.driver.turn;
    const { initialize, session } = acp.methods.agent;
    const { agentInfo } = await this.#agent.request(initialize, { protocolVersion: acp.PROTOCOL_VERSION });
    this.program.version = agentInfo?.version;

    const { sessionId, configOptions } = await this.#newOrLoaded();
    this.#sessionId = sessionId;
    this.driver.emit({ type: 'session', session: { ...resume, id: sessionId } });
    await drained();

    if (!agent.model) return;
    const option = configOptions?.find(({ category }) => category === 'model');
    if (!option) throw new Error('it offers no choice of model. Remove "model", and name the model in "command".');
    await this.#agent.request(session.setConfigOption, { sessionId, configId: option.id, value: agent.model });
  }

  async prompt(text: string): Promise<TurnEnd> {
    const transcript = new AcpTranscript(this.driver);
    this.#transcript = transcript;
    this.#isCancelled = false;
    try {
      const { stopReason, usage } = await this.#agent
        .request(acp.methods.agent.session.prompt, { sessionId: this.#sessionId, prompt: [{ type: 'text', text }] })
        .finally(drained);
      if (usage) this.#countTokens(usage);
      if (stopReason === 'end_turn') return { result: 'completed', answer: transcript.lastWords() };
      return {
        result: stopReason === 'cancelled' ? 'cancelled' : 'failed',
        message: `The agent stopped: ${stopReason}.`,
      };
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      return this.#isCancelled ? { result: 'cancelled', message: error.message } : endOf(error);
    } finally {
      transcript.close();
      this.#transcript = undefined;
    }
  }

  /** The protocol cannot add to a running prompt, so the guidance becomes the next one. */
  steer(): Promise<void> {
    return this.cancel();
  }

  cancel(): Promise<void> {
    this.#isCancelled = true;
    return this.#agent.notify(acp.methods.agent.session.cancel, { sessionId: this.#sessionId });
  }

  async #newOrLoaded(): Promise<acp.NewSessionResponse> {
    const { cwd, resume } = this.driver.turn;
    const { session } = acp.methods.agent;
    if (!resume) return this.#agent.request(session.new, { cwd, mcpServers: [] });
    const loaded = await this.#agent.request(session.load, { cwd, mcpServers: [], sessionId: resume.id });
    return { ...loaded, sessionId: resume.id };
  }

  #decide({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionOutcome {
    const isAllowed = writesFiles(this.driver.turn.role) || READING.includes(toolCall.kind ?? 'other');
    const option = options.find(({ kind }) => kind === (isAllowed ? 'allow_once' : 'reject_once'));
    return option && !this.#isCancelled ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
  }

  #update(update: acp.SessionUpdate): void {
    this.#transcript?.add(update);
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') this.#countCost(update.cost.amount);
  }

  #countTokens({ inputTokens, cachedReadTokens, cachedWriteTokens, outputTokens, thoughtTokens }: acp.Usage): void {
    this.#usage = addUsage(this.#usage, {
      inputTokens: inputTokens + (cachedReadTokens ?? 0) + (cachedWriteTokens ?? 0),
      outputTokens: outputTokens + (thoughtTokens ?? 0),
      costUsd: null,
    });
    this.driver.emit({ type: 'usage', usage: this.#usage });
  }

  /** Tokens are given for each prompt, but the cost for the whole conversation. */
  #countCost(total: number): void {
    if (!this.#sessionId) return;
    this.#usage = { ...this.#usage, costUsd: Math.max(0, total - (this.driver.turn.resume?.totals?.costUsd ?? 0)) };
    this.driver.emit({ type: 'session', session: { id: this.#sessionId, totals: { ...NO_USAGE, costUsd: total } } });
    this.driver.emit({ type: 'usage', usage: this.#usage });
  }
}

/** The SDK can hand over a response before the updates that came just ahead of it. */
const drained = () => setImmediate();

/** The protocol has a code for a missing login only. Some agents, such as Gemini CLI, give the HTTP status as the code. */
const endOf = ({ code, message, data }: acp.RequestError): TurnEnd =>
  endFor({
    status: code === AUTH_REQUIRED ? 401 : code > 0 ? code : undefined,
    message: data ? `${message} ${JSON.stringify(data)}` : message,
  });
