import { createRequesterFn, type RequestOptions, type ResponseBodyTypes } from '@gitbeaker/requester-utils';
import { Gitlab } from '@gitbeaker/rest';
import { Connection, type Submitter } from '../http/connection.js';
import type { Location } from '../location.js';
import type { Remark } from '../people.js';

export const PAGE = { perPage: 100 };

export interface Api {
  gitlab: InstanceType<typeof Gitlab<false>>;
  /** As in "group/subgroup/name". */
  project: string;
  /** The project's own pages. */
  site: string;
  /** For what the client cannot send as JSON, or would read whole. */
  request<T>(method: string, path: string, options?: Parameters<Connection['request']>[2]): Promise<T>;
}

export function connect({ root, path, token }: Location, submitter: Submitter): Api {
  const api = `${root}/api/v4`;
  const renewal = 'Renew the token in GITLAB_TOKEN.';
  const connection = new Connection({ name: 'GitLab', api, token, renewal }, submitter);
  // The client's own requester repeats a write after a 502, and takes the token along on a redirect to any host.
  const requesterFn = createRequesterFn(
    async (_, options) => options,
    (endpoint, options) => {
      const { method = 'GET', prefixUrl = '', searchParams, body } = options as RequestOptions;
      const url = `${prefixUrl.replace(/\/?$/, '/')}${endpoint}${searchParams ? `?${searchParams}` : ''}`;
      return connection.request<ResponseBodyTypes>(method, url, { body: body as string | undefined });
    },
  );
  return {
    gitlab: new Gitlab({ host: root, requesterFn, queryTimeout: null, rateLimits: {} }),
    project: path,
    site: `${root}/${path}`,
    async request<T>(method: string, below: string, options = {}) {
      return (await connection.request<T>(method, `${api}/${below}`, options)).body;
    },
  };
}

/** A line that starts with a slash is a quick action, such as /merge. Not every version spares a block of code. */
export const withoutQuickActions = (text: string): string => text.replace(/^\//gm, '\u200b/');

export interface Note {
  id: number;
  /** Null outside a thread. */
  type?: string | null;
  body: string;
  author: { username: string };
  created_at: string;
  /** GitLab's own record of what its author did. Nobody can write or edit one. */
  system: boolean;
  /** Its `author` may then be whoever imported it. */
  imported?: boolean;
  position?: { new_path?: string; old_path?: string; new_line?: number | null; old_line?: number | null };
}

/** A note does not say whether its author is a bot, but GitLab names those itself. */
const BOT = /^((project|group)_\d+_bot|service_account_)|^(support|alert|automation)-bot$/;

export const remarkOf = ({ id, author, body, imported }: Note, page: string): Remark => ({
  id: String(id),
  author: imported ? undefined : { login: author.username, bot: BOT.test(author.username) },
  body,
  url: `${page}#note_${id}`,
});
