// Gitea's API, which Forgejo shares. The types name only the fields that Gaffer reads.
import { Connection, type Submitter } from '../http/connection.js';
import type { Location } from '../location.js';
import type { Remark } from '../people.js';

type Query = Record<string, string>;

export class Api {
  readonly connection: Connection;

  constructor(
    readonly location: Location,
    submitter: Submitter,
  ) {
    const { root, token } = location;
    const renewal = 'Renew the token in GITEA_TOKEN.';
    this.connection = new Connection({ name: 'Gitea', api: `${root}/api/v1`, token, renewal }, submitter);
  }

  /** A path is below the repository's, unless it starts with a slash. */
  url(path: string, query: Query = {}): string {
    const whole = path.startsWith('/') ? path : `/repos/${this.location.path}${path && '/'}${path}`;
    return `${this.location.root}/api/v1${whole}?${new URLSearchParams(query)}`.replace(/\?$/, '');
  }

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await this.connection.request<T>('GET', this.url(path, query))).body;
  }

  async send<T>(method: string, path: string, body?: object): Promise<T> {
    return (await this.connection.request<T>(method, this.url(path), { body: JSON.stringify(body) })).body;
  }

  /**
   * The server caps a page's size as it likes, and not every list has links or a true count. So a list ends with the
   * first page that holds nothing new.
   */
  async list<T extends { id: number }>(path: string, query?: Query, under?: string): Promise<T[]> {
    const items = new Map<number, T>();
    for (let page = 1; ; page++) {
      const reply = await this.get<unknown>(path, { ...query, limit: '100', page: String(page) });
      const listed = (under ? (reply as Record<string, unknown> | null)?.[under] : reply) as T[] | null;
      const before = items.size;
      for (const item of listed ?? []) items.set(item.id, item);
      if (items.size === before) return [...items.values()];
    }
  }
}

export interface User {
  /** Negative for the server's own users, such as that of Actions. */
  id: number;
  login: string;
}

export interface Written {
  user: User | null;
  /** Set on what was imported from another forge. Its `user` is then whoever imported it. */
  original_author?: string;
}

export interface Said extends Written {
  id: number;
  body: string;
  html_url: string;
}

export const authorOf = ({ user, original_author }: Written) =>
  user && !original_author ? { login: user.login, bot: user.id < 0 } : undefined;

export const remarkOf = (said: Said): Remark => ({
  id: String(said.id),
  author: authorOf(said),
  body: said.body,
  url: said.html_url,
});

/** Of an issue, or of a pull request's conversation. This list has no pages. */
export const commentsOn = async (api: Api, id: string): Promise<Remark[]> =>
  (await api.get<Said[]>(`issues/${id}/comments`)).map(remarkOf);
