import { fetch, type RequestInit } from 'undici';
import { messageOf } from '../../domain/errors.js';
import { ForgeError, ForgeRefusal, ForgeShutOut, ForgeUnavailable } from '../errors.js';
import { Limit, type Reply } from './limits.js';
import { dispatcherFor, remedyFor } from './network.js';

const REQUEST_MS = 30_000;

export interface Server {
  /** As in "GitHub". */
  name: string;
  /** The root of its API, with no slash at the end. */
  api: string;
  token: string;
  /** What the user does about a token that is not accepted. */
  renewal: string;
  /** What it asks of a client between two requests that change something. */
  betweenWritesMs?: number;
}

export interface Submitter {
  /** This process's own environment is never consulted. */
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** Throws to keep a request from being sent. */
  beforeRequest?: () => void;
}

/** The way to one server. Nothing here retries or waits out a failure. Failures are typed, so that the workflow can. */
export class Connection {
  readonly #limit;
  readonly #dispatcher;

  constructor(
    private readonly server: Server,
    private readonly submitter: Submitter,
  ) {
    this.#limit = new Limit(server.name, `${server.api} ${server.token}`);
    this.#dispatcher = dispatcherFor(new URL(server.api), submitter.env);
  }

  /** Through the submitter's proxy, and for a limited time. It adds no token. */
  readonly fetch = (url: string | URL, init?: RequestInit) => {
    const { signal } = this.submitter;
    const bounds = [AbortSignal.timeout(REQUEST_MS), ...(signal ? [signal] : [])];
    return fetch(url, { ...init, dispatcher: this.#dispatcher, signal: AbortSignal.any(bounds) });
  };

  /** Makes a request by `go`, within the token's limits. An error of that holds the server's reply, if any, as `response`. */
  async send<T extends Reply>(method: string, url: string, go: () => Promise<T>, writes = method !== 'GET') {
    const { api, betweenWritesMs } = this.server;
    const { origin, pathname } = new URL(url);
    // The address of a list's next page comes from the server.
    if (origin !== new URL(api).origin)
      throw new ForgeError(`${api} links to ${origin}, which is not given the token.`);
    if (writes && betweenWritesMs) await this.#limit.awaitTurnToWrite(betweenWritesMs, this.submitter.signal);
    this.#limit.assertClear();
    this.submitter.beforeRequest?.();
    try {
      const reply = await go();
      this.#limit.noteSuccess(reply);
      return reply;
    } catch (error) {
      this.submitter.signal?.throwIfAborted();
      throw this.#classify(error, `${method} ${pathname}`);
    }
  }

  /** A request with the token, whose reply is JSON or, with `stream`, a download. */
  request<T>(method: string, url: string, { body, stream }: { body?: string; stream?: boolean } = {}) {
    const headers = { authorization: `Bearer ${this.server.token}`, 'content-type': 'application/json' };
    // A write that followed a redirect would become a read. A download may lie in storage, which is not sent the token.
    const redirect = stream ? 'follow' : 'manual';
    return this.send(method, url, async () => {
      const reply = await this.fetch(url, { method, body, redirect, headers: { ...headers, 'user-agent': 'gaffer' } });
      const response = { status: reply.status, headers: Object.fromEntries(reply.headers) };
      if (!reply.ok) throw Object.assign(new Error(complaintIn(await reply.text(), response)), { response });
      return { ...response, body: (stream || reply.status === 204 ? reply.body : await reply.json()) as T };
    });
  }

  /** The error is not kept as the cause: it may hold the whole request, and errors travel into Temporal's history. */
  #classify(error: unknown, request: string): ForgeError {
    const { name, renewal } = this.server;
    const { response } = error as { response?: Reply };
    const message = messageOf(error).slice(0, 500);
    const remedy = remedyFor(error);
    if (remedy) return new ForgeShutOut(name, `${request}: ${message}. ${remedy}`);
    if (!response || response.status >= 500 || response.status === 408) {
      return new ForgeUnavailable(name, `${request}: ${response ? `${response.status} ` : ''}${message}`);
    }
    const { status } = response;
    const advice = {
      401: renewal,
      403: "Check the token's permissions for this repository.",
      404: 'Check that the repository exists, and that the token can see it.',
    }[status];
    const refusal = `${name} answered ${status} to ${request}: ${message}. ${advice ?? ''}`.trim();
    return this.#limit.noteRefusal(response, message) ?? new ForgeRefusal(status, refusal);
  }
}

function complaintIn(text: string, { headers }: Reply): string {
  if (headers.location) return `it has moved to ${headers.location}. Check origin, and the server's address`;
  if (!String(headers['content-type']).includes('json')) return 'its reply was not JSON';
  try {
    const { message, error_description, error } = JSON.parse(text);
    const said = message ?? error_description ?? error ?? text;
    return typeof said === 'string' ? said : JSON.stringify(said);
  } catch {
    return text;
  }
}
