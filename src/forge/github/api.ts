import { Octokit } from '@octokit/rest';
import { Connection, type Submitter } from '../http/connection.js';
import type { Person } from '../people.js';
import type { GitHubRepository } from './repository.js';

export const PAGE = { per_page: 100 };

/** Octokit, and the two parameters that name the repository in every request. */
export interface Api {
  octokit: Octokit;
  repo: { owner: string; repo: string };
  /** The address of the GraphQL API. */
  graphql: string;
  /** A fine-grained token or an app's, whose permissions GitHub does not list. */
  fineGrained: boolean;
}

export function connect({ api, owner, name }: GitHubRepository, token: string, submitter: Submitter): Api {
  const renewal = 'Renew the token in GH_TOKEN, or run: gh auth login';
  const connection = new Connection({ name: 'GitHub', api, token, renewal, betweenWritesMs: 1000 }, submitter);
  const quiet = () => {};
  const octokit = new Octokit({
    auth: token,
    baseUrl: api,
    userAgent: 'gaffer',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: connection.fetch },
  });

  const graphql = `${api.replace(/\/v3$/, '')}/graphql`;
  octokit.hook.wrap('request', (request, options) => {
    const { method, url } = octokit.request.endpoint.parse(options);
    const go = async () => {
      const response = await request(options);
      // Octokit passes a reply that broke off as text, and as an empty page of a list. That must not read as "no checks".
      if (typeof response.data !== 'object') throw new Error('its reply was not complete JSON');
      return response;
    };
    return connection.send(method, url, go, method !== 'GET' && url !== graphql);
  });
  return { octokit, repo: { owner, repo: name }, graphql, fineGrained: /^(github_pat|ghs|ghu)_/.test(token) };
}

interface Said {
  id: number | bigint;
  user: { login: string; type: string } | null;
  body?: string | null;
  html_url: string;
}

export function remarkOf({ id, user, body, html_url }: Said) {
  const author: Person | undefined = user ? { login: user.login, bot: user.type === 'Bot' } : undefined;
  return { id: String(id), author, body: body ?? '', url: html_url };
}

/** Of an issue, or of a pull request's conversation. */
export const commentsOn = async ({ octokit, repo }: Api, id: string) =>
  (await octokit.paginate(octokit.issues.listComments, { ...repo, ...PAGE, issue_number: Number(id) })).map(remarkOf);
