import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/rest';
import { fetch } from 'undici';
import { GafferError, messageOf } from '../domain/errors.js';
import { GitHubRefusal, GitHubShutOut, GitHubUnavailable } from './errors.js';
import { Limit, type Reply } from './limits.js';
import { dispatcherFor, remedyFor } from './network.js';
import type { GitHubRepository } from './repository.js';

const REQUEST_MS = 30_000;
/** What GitHub asks of a client between two requests that change something. */
const BETWEEN_WRITES_MS = 1000;

export const PAGE = { per_page: 100 };

/** Octokit, and the two parameters that name the repository in every request. */
export interface Api {
  octokit: Octokit;
  repo: { owner: string; repo: string };
  /** The address of the GraphQL API. */
  graphql: string;
  /** Who has write access, as far as this connection has asked. */
  writers: Map<string, Promise<boolean>>;
}

/** Nothing here retries or waits out a failure. Failures are typed, so that the workflow can do both durably. */
export function connect(
  repository: GitHubRepository,
  token: string,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Api {
  const quiet = () => {};
  const dispatcher = dispatcherFor(new URL(repository.api), env);
  const bounded: typeof fetch = (url, init) =>
    fetch(url, {
      ...init,
      dispatcher,
      signal: AbortSignal.any([AbortSignal.timeout(REQUEST_MS), ...(signal ? [signal] : [])]),
    });
  const octokit = new Octokit({
    auth: token,
    baseUrl: repository.api,
    userAgent: 'gaffer',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: bounded },
  });

  const graphql = `${repository.api.replace(/\/v3$/, '')}/graphql`;
  const limit = new Limit(`${repository.api} ${token}`);
  let lastWrite = 0;
  octokit.hook.wrap('request', async (request, options) => {
    const { origin, pathname } = new URL(octokit.request.endpoint.parse(options).url);
    // The address of a list's next page comes from the server.
    if (origin !== new URL(repository.api).origin) {
      throw new GafferError('github_failed', `${repository.api} links to ${origin}, which is not given the token.`);
    }
    limit.assertClear();
    try {
      if (options.method !== 'GET' && options.url !== graphql) {
        await sleep(Math.max(0, lastWrite + BETWEEN_WRITES_MS - Date.now()), undefined, { signal });
        lastWrite = Date.now();
      }
      const response = await request(options);
      limit.noteSuccess(response);
      // Octokit passes a reply that broke off as text, and as an empty page of a list. That must not read as "no checks".
      if (typeof response.data !== 'object') throw new Error('its reply was not complete JSON');
      return response;
    } catch (error) {
      signal?.throwIfAborted();
      throw classify(error, `${options.method} ${pathname}`, limit);
    }
  });
  return { octokit, repo: { owner: repository.owner, repo: repository.name }, graphql, writers: new Map() };
}

const ADVICE: Record<number, string> = {
  401: ' Renew the token in GH_TOKEN, or run: gh auth login',
  403: " Check the token's permissions for this repository.",
  404: ' Check that the repository exists, and that the token can see it.',
};

/** Octokit's error is not kept as the cause: it holds the whole request, and errors travel into Temporal's history. */
function classify(error: unknown, request: string, limit: Limit): GafferError {
  const { response } = error as { response?: Reply };
  const message = messageOf(error).slice(0, 500);
  const remedy = remedyFor(error);
  if (remedy) return new GitHubShutOut(`${request}: ${message}. ${remedy}`);
  if (!response || response.status >= 500 || response.status === 408) {
    return new GitHubUnavailable(`${request}: ${response ? `${response.status} ` : ''}${message}`);
  }
  const { status } = response;
  const refusal = `GitHub answered ${status} to ${request}: ${message}.${ADVICE[status] ?? ''}`;
  return limit.noteRefusal(response, message) ?? new GitHubRefusal(status, refusal);
}
