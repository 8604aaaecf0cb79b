import { type Api, PAGE } from './api.js';
import { refusedWith } from './errors.js';
import { hasKey, isOwn, marked } from './own-text.js';
import { canWrite } from './people.js';

/** The comments and labels of one issue. Every change can be made again after a crash. */
export class IssueThread {
  readonly #issue;

  constructor(
    private readonly api: Api,
    number: number,
  ) {
    this.#issue = { ...api.repo, issue_number: number };
  }

  /** Undefined for an issue that was deleted, or moved out of the token's sight. */
  async state(): Promise<{ open: boolean; labels: string[] } | undefined> {
    const found = await this.api.octokit.issues.get(this.#issue).catch(unlessGone);
    const labels = found?.data.labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')));
    return found && { open: found.data.state === 'open', labels: labels ?? [] };
  }

  /**
   * Makes `text` the body of the one comment with this key, and answers with its id, which spares the next call a search.
   * The key must be one that nobody could guess: the first comment that has it is then Gaffer's, and any other a copy.
   */
  async keepComment(key: string, text: string, id?: number): Promise<number> {
    const { octokit, repo } = this.api;
    const body = marked(text, key);
    const earlier = id ? undefined : (await this.#comments()).find((comment) => hasKey(comment.body, key));
    if (earlier?.body === body) return Number(earlier.id);
    const comment_id = id ?? earlier?.id;
    const updated = comment_id && (await octokit.issues.updateComment({ ...repo, comment_id, body }).catch(unlessGone));
    return Number((updated || (await octokit.issues.createComment({ ...this.#issue, body }))).data.id);
  }

  /** What people with write access have said since the comment with this id. */
  async repliesTo(id: number): Promise<{ author: string; body: string }[]> {
    const replies = [];
    for (const { id: own, user, body } of await this.#comments()) {
      if (own <= id || !user || user.type === 'Bot' || !body?.trim() || isOwn(body)) continue;
      if (await canWrite(this.api, user.login)) replies.push({ author: user.login, body });
    }
    return replies;
  }

  /** Gives the issue `label`, and none of the others in its `family`. */
  async keepLabel(label: string, family: string[]): Promise<void> {
    const { issues } = this.api.octokit;
    const { data: labels } = await issues.addLabels({ ...this.#issue, labels: [label] });
    for (const { name } of labels) {
      if (name !== label && family.includes(name)) await issues.removeLabel({ ...this.#issue, name }).catch(unlessGone);
    }
  }

  #comments() {
    const { octokit } = this.api;
    return octokit.paginate(octokit.issues.listComments, { ...this.#issue, ...PAGE });
  }
}

function unlessGone(error: unknown): undefined {
  if (!refusedWith(error, 404, 410)) throw error;
}
