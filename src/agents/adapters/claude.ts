// Claude Code, over the stream-json protocol of its Agent SDK.

import { randomUUID } from 'node:crypto';
import { writesFiles } from '../../domain/config.js';
import { deferred } from '../../domain/deferred.js';
import type { TurnEnd } from '../../domain/turn.js';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.js';
import type { Adapter, Conversation, Driver } from '../adapter.js';
import { type Content, describeCall, textOf } from '../content.js';
import type { Program } from '../program.js';
import { endFor, Retries, resetAfter } from '../provider.js';
import { portable } from '../schema.js';
import type { Turn } from '../turn.js';
import { spentSince } from '../usage.js';
import { isEditInWorktree, type PermissionRequest } from './claude-permissions.js';

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: unknown }
  | { type: 'tool_result'; tool_use_id: string; is_error?: boolean; content: Content };

type ModelUsage = Record<
  string,
  Record<'inputTokens' | 'cacheReadInputTokens' | 'cacheCreationInputTokens' | 'outputTokens' | 'costUSD', number>
>;

interface Result {
  type: 'result';
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  api_error_status?: number | null;
  modelUsage?: ModelUsage;
}

interface Retry {
  attempt: number;
  retry_delay_ms: number;
  error_status: number | null;
  usage_limit?: { resets_at?: number };
}

type Message =
  | Result
  | ({ type: 'system'; subtype: 'api_retry' } & Retry)
  | { type: 'tool_progress'; subagent_retry?: Retry }
  | { type: 'command_lifecycle'; command_uuid: string; state: string }
  | { type: 'system'; subtype: 'init'; session_id: string }
  | { type: 'stream_event'; event: { type: string } }
  | { type: 'assistant'; message: { content: Block[] }; error?: string }
  | { type: 'user'; message: { content: string | Block[] }; isReplay?: boolean; uuid: string }
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: 'control_request'; request_id: string; request: PermissionRequest }
  | { type: 'control_response'; response: { request_id: string; response?: unknown } };

const ENV = {
  // A turn is over at its result, so no work may go on behind it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // Without this, a long rate limit is reported without the time at which it lifts.
  CLAUDE_CODE_RETRY_WATCHDOG: '1',
};

const CODER = [
  // Claude Code refuses root the mode that bypasses permissions. This one also keeps the user's own rules in force.
  '--permission-mode=acceptEdits',
  '--allowedTools=Bash,Read,WebFetch,WebSearch',
  '--permission-prompt-tool=stdio',
  // These would put the work off until after the turn, move it out of its worktree, or wait for a person.
  '--disallowedTools=ScheduleWakeup,EnterPlanMode,ExitPlanMode,EnterWorktree,AskUserQuestion',
];

const READ_ONLY = [
  '--permission-mode=dontAsk',
  '--tools=Read,Grep,Glob',
  // Outside the worktree too, where a long diff lies.
  '--allowedTools=Read,Grep,Glob',
  '--safe-mode',
  '--setting-sources=user',
];

/** Asking for the cost makes Claude Code ask Anthropic for a subscription's limits too. */
const USAGE_EVERY_MS = 10_000;

function argumentsFor({ agent, role, resume, schema, writable, sandboxed }: Turn): string[] {
  return [
    ...['--print', '--verbose', '--input-format=stream-json', '--output-format=stream-json', '--replay-user-messages'],
    '--include-partial-messages',
    ...(writesFiles(role) ? [...CODER, ...writable.map((folder) => `--add-dir=${folder}`)] : READ_ONLY),
    // Its own sandbox cannot run inside Gaffer's.
    ...(sandboxed ? ['--settings={"sandbox":{"enabled":false}}'] : []),
    ...(agent.model ? [`--model=${agent.model}`] : []),
    ...(resume ? [`--resume=${resume.id}`] : []),
    ...(schema ? [`--json-schema=${JSON.stringify(portable(schema))}`] : []),
    ...agent.args,
  ];
}

export const open: Adapter = async (driver) => {
  const program = driver.start([driver.turn.agent.command ?? 'claude', ...argumentsFor(driver.turn)], { env: ENV });
  const claude = new Claude(driver, program);
  if (driver.turn.resume) await claude.resumed();
  return claude;
};

class Claude implements Conversation {
  #rest = deferred<TurnEnd>();
  /** Steers that are still queued. Claude Code starts another turn for them after a result. */
  readonly #queued = new Set<string>();
  readonly #retries: Retries;
  #sessionId?: string;
  #before?: Usage;
  #usageAskedAt = 0;
  #usageTimer?: NodeJS.Timeout;
  #lastError?: string;
  #answer?: { id: string; input: unknown };
  #resetAt?: number;

  constructor(
    private readonly driver: Driver,
    private readonly program: Program,
  ) {
    this.#retries = new Retries(driver);
    program.listen<Message>((message) => this.#handle(message));
  }

  /** Learns what the conversation had cost. After a kill, Claude Code may remember less than it had reported. */
  async resumed(): Promise<void> {
    const usage = await this.#askUsage();
    this.#before = usage ? totalsOf(usage) : this.driver.turn.resume?.totals;
  }

  prompt(text: string): Promise<TurnEnd> {
    this.#rest = deferred();
    this.#say(text);
    return this.#rest.promise;
  }

  async steer(text: string): Promise<void> {
    this.#queued.add(this.#say(text));
  }

  cancel(): Promise<unknown> {
    return this.#control({ subtype: 'interrupt', cancel_queued: true });
  }

  #say(content: string): string {
    const uuid = randomUUID();
    this.program.send({ type: 'user', uuid, message: { role: 'user', content } });
    return uuid;
  }

  #control<T>(request: object): Promise<T | undefined> {
    return this.program.ask((id) => ({ type: 'control_request', request_id: id, request }));
  }

  #handle(message: Message): void {
    switch (message.type) {
      case 'system':
        if (message.subtype === 'api_retry') this.#retrying(message);
        if (message.subtype !== 'init') break;
        this.#sessionId = message.session_id;
        this.driver.emit({ type: 'session', session: { id: message.session_id, totals: this.#before } });
        break;
      case 'stream_event':
        if (message.event.type === 'content_block_delta') this.driver.streaming();
        break;
      case 'assistant':
        this.#lastError = message.error;
        if (message.error) break;
        for (const block of message.message.content) this.#show(block);
        this.#countSoon();
        break;
      case 'user': {
        const { content } = message.message;
        this.#queued.delete(message.uuid);
        if (message.isReplay) this.driver.heard(textOf(content));
        else if (Array.isArray(content)) for (const block of content) if (block.type !== 'text') this.#show(block);
        break;
      }
      case 'tool_progress':
        if (message.subagent_retry) this.#retrying(message.subagent_retry);
        break;
      case 'command_lifecycle':
        // A steer that a user's hook blocks is never replayed.
        if (message.state !== 'queued') this.#queued.delete(message.command_uuid);
        break;
      case 'rate_limit_event': {
        const { status, resetsAt } = message.rate_limit_info;
        this.#resetAt = status === 'rejected' && resetsAt ? resetsAt * 1000 : undefined;
        break;
      }
      case 'control_request':
        this.#decide(message.request_id, message.request);
        break;
      case 'control_response':
        this.program.reply(message.response.request_id, message.response.response);
        break;
      case 'result':
        this.#count(message.modelUsage);
        if (message.is_error || this.#queued.size === 0) this.#rest.resolve(this.#endOf(message));
        break;
    }
  }

  #show(block: Block): void {
    const { driver } = this;
    if (block.type === 'text') driver.emit({ type: 'text', text: block.text });
    if (block.type === 'tool_use') {
      // Though it comes as a tool call, this is the answer, and is shown as that.
      if (block.name === 'StructuredOutput') this.#answer = block;
      else driver.emit({ type: 'tool.started', id: block.id, ...describeCall(block.name, block.input) });
    }
    if (block.type === 'tool_result' && block.tool_use_id !== this.#answer?.id) {
      const failed = block.is_error ?? false;
      driver.emit({ type: 'tool.finished', id: block.tool_use_id, failed, output: textOf(block.content) });
    }
  }

  #decide(id: string, request: PermissionRequest): void {
    const reply = (body: object) =>
      this.program.send({ type: 'control_response', response: { request_id: id, ...body } });
    const decide = (response: object) => reply({ subtype: 'success', response });
    const message = 'Nobody is there to approve this.';
    if (request.subtype !== 'can_use_tool') reply({ subtype: 'error', error: message });
    else if (isEditInWorktree(request, this.driver.turn.cwd))
      decide({ behavior: 'allow', updatedInput: request.input });
    else {
      const { name, input } = describeCall(request.tool_name, request.input);
      this.driver.emit({ type: 'notice', message: `Denied, since it needs approval: ${name} ${input}` });
      decide({ behavior: 'deny', message: `${message} Write and Edit need no approval within your worktree.` });
    }
  }

  #retrying({ error_status: status, attempt, retry_delay_ms: delay, usage_limit: limit }: Retry): void {
    const message = `Claude Code's request failed with ${status ?? 'no response'}.`;
    // The delay is never more than six hours, however long the limit lasts.
    const resetAt = limit?.resets_at ? limit.resets_at * 1000 : (this.#resetAt ?? resetAfter(delay));
    this.#retries.allow({ status, message, resetAt }, attempt);
  }

  #endOf(result: Result): TurnEnd {
    if (!result.is_error) {
      if (typeof result.result !== 'string') throw new Error('a result without a text');
      return { result: 'completed', answer: result.result, structured: result.structured_output };
    }
    // The caller validates the answer, and can ask again with the exact violations.
    if (result.subtype === 'error_max_structured_output_retries') {
      return { result: 'completed', answer: '', structured: this.#answer?.input };
    }
    const message = result.result ?? result.errors?.join('\n') ?? result.subtype;
    // With no login at all, no request is made.
    if (this.#lastError === 'authentication_failed') return { result: 'auth_failed', message };
    if (this.#lastError === 'billing_error' && !this.#resetAt) return { result: 'no_credit', message };
    const status = result.api_error_status ?? (this.#lastError === 'server_error' ? null : undefined);
    return endFor({ status, message, resetAt: this.#resetAt });
  }

  async #askUsage(): Promise<ModelUsage | undefined> {
    const request = { subtype: 'get_usage', skip_behaviors: true, detached: true };
    return (await this.#control<{ session?: { model_usage: ModelUsage } }>(request))?.session?.model_usage;
  }

  /** Messages carry no cost, and a budget cannot wait for the result. */
  #countSoon(): void {
    // A message's last tokens are counted a moment after its content is shown.
    const wait = Math.max(250, this.#usageAskedAt + USAGE_EVERY_MS - Date.now());
    this.#usageTimer ??= setTimeout(async () => {
      this.#usageAskedAt = Date.now();
      this.#usageTimer = undefined;
      this.#count(await this.#askUsage());
    }, wait);
  }

  #count(usage?: ModelUsage): void {
    if (!usage || !this.#sessionId) return;
    const totals = totalsOf(usage);
    this.driver.emit({ type: 'session', session: { id: this.#sessionId, totals } });
    this.driver.emit({ type: 'usage', usage: spentSince(totals, this.#before) });
  }
}

const totalsOf = (usage: ModelUsage): Usage =>
  Object.values(usage)
    .map((model) => ({
      inputTokens: model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens,
      outputTokens: model.outputTokens,
      costUsd: model.costUSD,
    }))
    .reduce(addUsage, NO_USAGE);
