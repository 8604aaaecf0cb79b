import type { Forge, Review, ThreadComment } from '../forge.js';
import { isOwn } from '../own-text.js';
import type { Remark } from '../people.js';
import { canWrite, isAmong, isHeard, keep } from './people.js';

export interface ChangeRequest {
  author: string;
  body: string;
  url: string;
  /** The commit that was reviewed. Null if it has since been forced away. */
  commit: string | null;
  submittedAt: string;
  comments: Pick<Comment, 'file' | 'line' | 'body'>[];
}

/** Something said on a pull request that asks for attention, and blocks nothing. */
export interface Comment {
  /** Unique among reviews, their inline comments and the conversation. */
  key: string;
  author: string;
  body: string;
  file?: string;
  line?: number | null;
}

export interface Audience {
  /** Who is heard, beside people with write access. */
  listenTo?: string[];
  /** The keys of the comments that a coder has been given. */
  heard?: string[];
  /** Whether writers are heard in the conversation too, where most of what is said is not meant for a coder. */
  conversation?: boolean;
}

export interface Reviews {
  /** Those that still stand. */
  changeRequests: ChangeRequest[];
  /** Those that no coder has been given. */
  comments: Comment[];
  /** True when someone with write access has approved the commit. */
  approved: boolean;
}

export const NO_REVIEWS: Reviews = { changeRequests: [], comments: [], approved: false };

/** What the people who are listened to have said of a pull request, whose latest commit is `commit`. */
export async function reviewsOf(forge: Forge, id: string, commit: string, audience: Audience): Promise<Reviews> {
  const { listenTo = [], heard = [], conversation: hearsConversation = false } = audience;
  const { reviews, comments, conversation } = await forge.discussion(id, hearsConversation || listenTo.length > 0);
  const listened = ({ author }: Remark) => isHeard(forge, author, listenTo);
  // Anyone's reply may be filed under the review that began its thread, and must not borrow that author's standing.
  const reviewOf = ({ review, author }: ThreadComment) =>
    reviews.find((it) => it.id === review && it.author?.login === author?.login);
  // The text of an approval asks for nothing, but a comment on a line that comes with it does.
  const standsAlone = (comment: ThreadComment) =>
    ['comment', 'approval'].includes(reviewOf(comment)?.verdict ?? 'comment');

  const requests = await keep(standingRequests(reviews), listened);
  const said = [
    ...reviews.filter(({ verdict }) => verdict === 'comment').map((it) => keyed('review', it)),
    ...comments.filter(standsAlone).map((it) => keyed('inline', it)),
    ...conversation
      .filter(({ author }) => isAmong(listenTo, author) || (hearsConversation && !author?.bot))
      .map((it) => keyed('conversation', it)),
  ];
  const news = await keep(
    said.filter(({ key, body }) => body && !heard.includes(key)),
    listened,
  );
  const approvals = reviews.filter((it) => it.verdict === 'approval' && it.commit === commit);

  return {
    changeRequests: requests.map((review) => ({
      author: review.author?.login ?? '',
      body: review.body,
      url: review.url,
      commit: review.commit,
      submittedAt: review.submittedAt,
      comments: comments.filter((it) => reviewOf(it) === review).map(({ file, line, body }) => ({ file, line, body })),
    })),
    comments: news.map(({ key, author, body, file, line }) => ({ key, author: author?.login ?? '', body, file, line })),
    approved: (await keep(approvals, (it) => canWrite(forge, it.author?.login))).length > 0,
  };
}

/** A request is lifted by its author's approval, or by a dismissal. */
function standingRequests(oldestFirst: Review[]): Review[] {
  const lifts = (later: Review, request: Review) =>
    later.author?.login === request.author?.login && (later.verdict === 'approval' || later.verdict === 'dismissed');
  return oldestFirst.filter(
    (review, index) => review.verdict === 'changes' && !oldestFirst.slice(index).some((it) => lifts(it, review)),
  );
}

/** Its body is empty if it has nothing for a coder. Review bots keep pages of their own state in HTML comments. */
const keyed = (kind: string, remark: ThreadComment) => ({
  ...remark,
  key: `${kind}-${remark.id}`,
  body: isOwn(remark.body) ? '' : remark.body.replace(/^<!--.*?-->/gms, '').trim(),
});
