// Codex, over the JSON-RPC of `codex app-server`.

import { writesFiles } from '../../domain/config.js';
import { deferred } from '../../domain/deferred.js';
import type { TurnEnd } from '../../domain/turn.js';
import { addUsage, NO_USAGE, type Usage } from '../../domain/usage.js';
import type { Adapter, Conversation, Driver } from '../adapter.js';
import { openCaches } from '../caches.js';
import { type Content, textOf } from '../content.js';
import type { Program } from '../program.js';
import { endFor, type ProviderError, Retries } from '../provider.js';
import { strict } from '../schema.js';
import type { Turn } from '../turn.js';
import { spentSince } from '../usage.js';

interface CodexError {
  message: string;
  additionalDetails?: string | null;
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
}

type Action = { type: string; command: string };
type Tool = { id: string; status?: string } & (
  | { type: 'commandExecution'; command: string; commandActions?: Action[]; aggregatedOutput: string | null }
  | { type: 'fileChange'; changes: { path: string; diff: string }[] }
  | { type: 'mcpToolCall'; server: string; tool: string; arguments: unknown; result: { content: Content } | null }
  | { type: 'webSearch'; query: string }
);
type Item = Tool | { type: 'userMessage'; content: Content } | { type: 'agentMessage'; text: string };
type Window = { usedPercent: number; resetsAt: number | null } | null;

type Notification = { params: { threadId?: string } } & (
  | { method: 'turn/started'; params: { turn: { id: string } } }
  | { method: 'turn/completed'; params: { turn: { status: string; error: CodexError | null } } }
  | { method: 'item/started' | 'item/completed'; params: { item: Item } }
  | { method: 'thread/tokenUsage/updated'; params: { tokenUsage: { total: Omit<Usage, 'costUsd'> } } }
  | { method: 'account/rateLimits/updated'; params: { rateLimits: { primary: Window; secondary: Window } } }
  | { method: 'error'; params: { error: CodexError; willRetry: boolean } }
);

interface Envelope<T = unknown> {
  id?: string | number;
  method?: string;
  result: T;
  error?: { message: string };
}

interface UserConfig {
  sandbox_mode?: string | null;
  sandbox_workspace_write?: { writable_roots?: string[] } | null;
  mcp_servers?: Record<string, unknown>;
}

const writableRoots = ({ writable }: Turn, user: UserConfig): string[] => [
  ...(user.sandbox_workspace_write?.writable_roots ?? []),
  ...writable,
  ...openCaches(process.env),
];

function settingsFor(turn: Turn, user: UserConfig): object {
  const { agent, role, sandboxed } = turn;
  const shared = { model: agent.model, approvalPolicy: 'never' };
  if (!writesFiles(role)) {
    // The sandbox does not hold MCP servers or apps.
    const servers = Object.keys(user.mcp_servers ?? {}).map((name) => [`mcp_servers.${name}.enabled`, false]);
    const config = { project_doc_max_bytes: 0, 'features.apps': false, ...Object.fromEntries(servers) };
    return { ...shared, sandbox: sandboxed ? 'danger-full-access' : 'read-only', config };
  }
  // Codex's sandbox cannot run inside Gaffer's. Nor can it in some containers, so a user's choice to do without it stands.
  if (sandboxed || user.sandbox_mode === 'danger-full-access') return { ...shared, sandbox: 'danger-full-access' };
  const config = {
    'sandbox_workspace_write.writable_roots': writableRoots(turn, user),
    // Without the network, a coder can neither install a package nor test a server on loopback.
    ...(!user.sandbox_workspace_write && { 'sandbox_workspace_write.network_access': true }),
  };
  return { ...shared, sandbox: 'workspace-write', config };
}

export const open: Adapter = async (driver) => {
  const { agent } = driver.turn;
  const codex = new Codex(driver, driver.start([agent.command ?? 'codex', 'app-server', ...agent.args]));
  await codex.openThread();
  return codex;
};

class Codex implements Conversation {
  #threadId = '';
  #turnId = deferred<string>();
  #rest = deferred<TurnEnd>();
  #answer = '';
  readonly #retries: Retries;
  #attempt = 0;
  #resetAt?: number;
  #hasStarted = false;
  #before?: Usage;
  /** By thread: an agent that Codex starts has one of its own. */
  readonly #totals = new Map<string | undefined, Usage>();

  constructor(
    private readonly driver: Driver,
    private readonly program: Program,
  ) {
    this.#before = driver.turn.resume?.totals;
    this.#retries = new Retries(driver);
    program.listen<Envelope>((message) => {
      const { id, method } = message;
      if (method === undefined) program.reply(id, message);
      else if (id === undefined) this.#handle(message as unknown as Notification);
      else program.send({ id, error: { code: -32601, message: 'Nobody is there to answer.' } });
    });
  }

  async openThread(): Promise<void> {
    const { turn } = this.driver;
    const capabilities = turn.resume && { experimentalApi: true };
    await this.#request('initialize', { clientInfo: { name: 'gaffer', version: '1' }, capabilities });
    this.program.send({ method: 'initialized' });
    const { config } = await this.#request<{ config: UserConfig }>('config/read', { cwd: turn.cwd });
    const { thread } = await this.#request<{ thread: { id: string } }>(turn.resume ? 'thread/resume' : 'thread/start', {
      ...settingsFor(turn, config),
      ...(turn.resume && {
        threadId: turn.resume.id,
        excludeTurns: true,
        // A thread remembers its folders. After a retry those are gone, and its sandbox could not start.
        cwd: turn.cwd,
        runtimeWorkspaceRoots: [turn.cwd, ...(writesFiles(turn.role) ? writableRoots(turn, config) : [])],
      }),
    });
    this.#threadId = thread.id;
    this.driver.emit({ type: 'session', session: { id: thread.id, totals: this.#before } });
  }

  async prompt(text: string): Promise<TurnEnd> {
    this.#rest = deferred();
    this.#turnId = deferred();
    const { schema } = this.driver.turn;
    const outputSchema = schema && strict(schema);
    await this.#request('turn/start', { threadId: this.#threadId, input: [{ type: 'text', text }], outputSchema });
    return this.#rest.promise;
  }

  async steer(text: string): Promise<unknown> {
    const expectedTurnId = await this.#turnId.promise;
    return this.#request('turn/steer', { threadId: this.#threadId, expectedTurnId, input: [{ type: 'text', text }] });
  }

  async cancel(): Promise<unknown> {
    return this.#request('turn/interrupt', { threadId: this.#threadId, turnId: await this.#turnId.promise });
  }

  async #request<T>(method: string, params: object): Promise<T> {
    const { result, error } = await this.program.ask<Envelope<T>>((id) => ({ id, method, params }));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  #handle({ method, params }: Notification): void {
    if (method === 'thread/tokenUsage/updated') this.#count(params.threadId, params.tokenUsage.total);
    if (method === 'account/rateLimits/updated') this.#resetAt = resetOf(params.rateLimits);
    if (/^item\/.*delta$/i.test(method)) this.driver.streaming();
    if (params?.threadId !== this.#threadId) return;

    if (method === 'turn/started') {
      this.#hasStarted = true;
      this.#turnId.resolve(params.turn.id);
    }
    if (method === 'item/started') this.#started(params.item);
    if (method === 'item/completed') this.#completed(params.item);
    if (method === 'error' && params.willRetry) this.#retrying(this.#errorOf(params.error));
    if (method === 'turn/completed') {
      const { status, error } = params.turn;
      if (status === 'completed') this.#rest.resolve({ result: 'completed', answer: this.#answer });
      else this.#rest.resolve(endFor(this.#errorOf(error ?? { message: `Codex's turn ended as ${status}.` })));
    }
  }

  #retrying(error: ProviderError): void {
    // Proxies often refuse a WebSocket. After a few tries Codex goes on over HTTPS, and only that answer counts.
    if (/\bwss?:\/\/|websocket/i.test(error.message))
      this.driver.emit({ type: 'notice', message: `Retrying: ${error.message}` });
    else this.#retries.allow(error, ++this.#attempt);
  }

  #started(item: Item): void {
    this.#attempt = 0;
    const tool = toolOf(item);
    if (tool) this.driver.emit({ type: 'tool.started', id: (item as Tool).id, name: tool.name, input: tool.input });
  }

  #completed(item: Item): void {
    if (item.type === 'userMessage') this.driver.heard(textOf(item.content));
    else if (item.type === 'agentMessage') {
      this.#answer = item.text;
      this.driver.emit({ type: 'text', text: item.text });
    } else {
      const tool = toolOf(item);
      const failed = item.status === 'failed' || item.status === 'declined';
      if (tool) this.driver.emit({ type: 'tool.finished', id: item.id, failed, output: tool.output });
    }
  }

  #count(threadId: string | undefined, { inputTokens, outputTokens }: Omit<Usage, 'costUsd'>): void {
    const totals = { inputTokens, outputTokens, costUsd: null };
    // On a resume, Codex first repeats what the conversation had used.
    if (!this.#hasStarted) this.#before = totals;
    this.#totals.set(threadId, totals);
    if (threadId === this.#threadId) this.driver.emit({ type: 'session', session: { id: threadId, totals } });
    const all = [...this.#totals.values()].reduce(addUsage, NO_USAGE);
    this.driver.emit({ type: 'usage', usage: spentSince(all, this.#before) });
  }

  #errorOf({ message, additionalDetails, codexErrorInfo: info }: CodexError): ProviderError {
    const status = typeof info === 'string' ? STATUS_OF[info] : Object.values(info ?? {})[0]?.httpStatusCode;
    return { status, message: additionalDetails ?? message, resetAt: this.#resetAt };
  }
}

const STATUS_OF: Record<string, number> = {
  unauthorized: 401,
  apiKeySpendLimitExceeded: 402,
  projectSpendLimitExceeded: 402,
  organizationSpendLimitExceeded: 402,
  usageLimitExceeded: 429,
  rateLimitExceeded: 429,
  internalServerError: 500,
  serverOverloaded: 529,
  flexUnavailable: 529,
  policyCapacityUnavailable: 529,
};

function resetOf({ primary, secondary }: { primary: Window; secondary: Window }): number | undefined {
  const resets = [primary, secondary].map((window) => (window && window.usedPercent >= 100 && window.resetsAt) || 0);
  return Math.max(...resets) * 1000 || undefined;
}

function toolOf(item: Item): { name: string; input: string; output: string } | undefined {
  switch (item.type) {
    case 'commandExecution': {
      // Unless Codex took the command apart, its one action is the command without the `bash -lc` around it.
      const [action, ...more] = item.commandActions ?? [];
      const input = action?.type === 'unknown' && more.length === 0 ? action.command : item.command;
      return { name: 'shell', input, output: item.aggregatedOutput ?? '' };
    }
    case 'fileChange': {
      const input = item.changes.map(({ path }) => path).join(' ');
      return { name: 'edit', input, output: item.changes.map(({ diff }) => diff).join('\n') };
    }
    case 'mcpToolCall': {
      const input = JSON.stringify(item.arguments);
      return { name: `${item.server}.${item.tool}`, input, output: textOf(item.result?.content) };
    }
    case 'webSearch':
      return { name: 'web search', input: item.query, output: '' };
    default:
      return undefined;
  }
}
