import { Octokit } from '@octokit/rest';
import { fetch } from 'undici';
import { GafferError, messageOf } from '../domain/errors.js';
import { GitHubRefusal, GitHubShutOut, GitHubUnavailable, RateLimited } from './errors.js';
import { dispatcherFor, remedyFor } from './network.js';
import type { Repository } from './repository.js';

const REQUEST_MS = 30_000;
/** What GitHub asks of a client that it has limited without saying for how long. */
const DEFAULT_LIMIT_MS = 60_000;

export const PAGE = { per_page: 100 };

/** Octokit, and the two parameters that name the repository in every request. */
export interface Api {
  octokit: Octokit;
  repo: { owner: string; repo: string };
}

/** Nothing here waits or retries: failures are typed, so that the workflow can do both durably. */
export function connect(repository: Repository, token: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Api {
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

  octokit.hook.wrap('request', async (request, options) => {
    const { origin, pathname } = new URL(octokit.request.endpoint.parse(options).url);
    // The address of a list's next page comes from the server.
    if (origin !== new URL(repository.api).origin) {
      throw new GafferError('github_failed', `${repository.api} links to ${origin}, which is not given the token.`);
    }
    try {
      const response = await request(options);
      // Octokit passes a reply that broke off as text, and as an empty page of a list. That must not read as "no checks".
      if (typeof response.data !== 'object') throw new Error('its reply was not complete JSON');
      return response;
    } catch (error) {
      signal?.throwIfAborted();
      throw classify(error, `${options.method} ${pathname}`);
    }
  });
  return { octokit, repo: { owner: repository.owner, repo: repository.name } };
}

interface Reply {
  status: number;
  headers: Record<string, string | undefined>;
}

const ADVICE: Record<number, string> = {
  401: ' Renew the token in GH_TOKEN, or run: gh auth login',
  403: " Check the token's permissions for this repository.",
  404: ' Check that the repository exists, and that the token can see it.',
};

/** Octokit's error is not kept as the cause: it holds the whole request, and errors travel into Temporal's history. */
function classify(error: unknown, request: string): GafferError {
  const { response } = error as { response?: Reply };
  const message = messageOf(error).slice(0, 500);
  const remedy = remedyFor(error);
  if (remedy) return new GitHubShutOut(`${request}: ${message}. ${remedy}`);
  if (!response || response.status >= 500 || response.status === 408) {
    return new GitHubUnavailable(`${request}: ${response ? `${response.status} ` : ''}${message}`);
  }
  const { status } = response;
  const wait = status === 403 || status === 429 ? limitedFor(response, message) : undefined;
  if (wait !== undefined) return new RateLimited(new Date(Date.now() + wait).toISOString());
  return new GitHubRefusal(status, `GitHub answered ${status} to ${request}: ${message}.${ADVICE[status] ?? ''}`);
}

function limitedFor({ status, headers }: Reply, message: string): number | undefined {
  const retryAfter = Number(headers['retry-after']) * 1000;
  if (retryAfter >= 0) return retryAfter;
  const spent = headers['x-ratelimit-remaining'] === '0';
  // The reset time is on GitHub's clock, which need not agree with ours.
  const untilReset = Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(headers.date ?? '') || Date.now());
  if (spent && !Number.isNaN(untilReset)) return Math.max(untilReset, 1000);
  // A secondary limit may show in the message alone.
  return spent || status === 429 || /rate limit/i.test(message) ? DEFAULT_LIMIT_MS : undefined;
}
