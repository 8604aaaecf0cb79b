import { unlessGone } from '../errors.js';
import { hasKey, isOwn, marked } from '../own-text.js';
import type { Remark } from '../people.js';
import type { Tracker } from '../tracker.js';
import { byAge, isOpenWith } from './issues.js';
import { canWrite, keep } from './people.js';

/** The comments and labels of one issue. Every change can be made again after a crash. */
export class IssueThread {
  constructor(
    private readonly tracker: Tracker,
    private readonly issue: string,
  ) {}

  /** An issue that was deleted, or moved out of the token's sight, counts as closed. */
  async state(label: string): Promise<'labelled' | 'unlabelled' | 'closed'> {
    const issue = await unlessGone(this.tracker.issue(this.issue));
    if (!issue?.open) return 'closed';
    return isOpenWith(issue, label) ? 'labelled' : 'unlabelled';
  }

  /**
   * Makes `text` the body of the one comment with this key, and answers with its id, which spares the next call a search.
   * The key must be one that nobody could guess: the first comment that has it is then Gaffer's, and any other a copy.
   */
  async keepComment(key: string, text: string, id?: string): Promise<string> {
    const { tracker, issue } = this;
    const body = marked(text, key);
    const earlier = id ? undefined : (await tracker.comments(issue)).find((comment) => hasKey(comment.body, key));
    if (earlier?.body === body) return earlier.id;
    const known = id ?? earlier?.id;
    const edited = known && (await unlessGone(tracker.editComment(issue, known, body).then(() => known)));
    if (edited) return edited;
    // Its replacement may be there already, if the reply to that was lost.
    return id ? this.keepComment(key, text) : tracker.addComment(issue, body);
  }

  /** What people with write access have said since the comment with this id. */
  async repliesTo(comment: string): Promise<Remark[]> {
    const said = (await this.tracker.comments(this.issue)).filter(
      ({ id, author, body }) => byAge(id, comment) > 0 && !author?.bot && body.trim() && !isOwn(body),
    );
    return keep(said, ({ author }) => canWrite(this.tracker, author?.login));
  }

  /** Gives the issue `label`, and none of the others in its `family`. */
  async keepLabel(label: string, family: string[]): Promise<void> {
    for (const name of await this.tracker.addLabel(this.issue, label)) {
      if (name !== label && family.includes(name)) await unlessGone(this.tracker.removeLabel(this.issue, name));
    }
  }
}
