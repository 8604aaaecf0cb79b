import { type Api, PAGE } from './api.js';
import { isOwn } from './own-text.js';
import { canWrite, isAmong, isHeard } from './people.js';

export interface ChangeRequest {
  author: string;
  body: string;
  url: string;
  /** The commit that was reviewed. Null if it has since been forced away. */
  commit: string | null;
  submittedAt: string;
  comments: { file: string; line: number | null; body: string }[];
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

type Review = Awaited<ReturnType<Api['octokit']['pulls']['listReviews']>>['data'][number];
type Said = { id: number | bigint; user: { login: string } | null; body?: string };

/** What the people who are listened to have said of a pull request, whose latest commit is `commit`. */
export async function reviewsOf(api: Api, number: number, commit: string, audience: Audience): Promise<Reviews> {
  const { octokit, repo } = api;
  const { listenTo = [], heard = [] } = audience;
  const query = { ...repo, ...PAGE, pull_number: number };
  const listReviews = () => octokit.paginate(octokit.pulls.listReviews, query);
  const reviews = await listReviews();
  const inline = (await octokit.paginate(octokit.pulls.listReviewComments, query)).map((it) => ({
    ...it,
    file: it.path,
    line: it.line ?? it.original_line ?? null,
  }));
  const inlineOf = (review: Review) =>
    inline.filter((it) => it.pull_request_review_id === review.id && it.user?.login === review.user?.login);
  const outside = (known: Review[]) => inline.filter((it) => !known.some(({ id }) => id === it.pull_request_review_id));
  // A comment need not belong to a review. One whose review came too late for the first list waits for the next look.
  const single = outside(reviews).length > 0 ? outside(await listReviews()) : [];

  const requests = await keep(standingRequests(reviews), (it) => isHeard(api, it.user?.login, listenTo));
  const said = [
    ...reviews.filter(({ state }) => state === 'COMMENTED').map((it) => commentOf('review', it)),
    // The text of an approval asks for nothing, but a comment on a line that comes with it does.
    ...reviews
      .filter(({ state }) => state === 'COMMENTED' || state === 'APPROVED')
      .flatMap(inlineOf)
      .concat(single)
      .map((it) => ({ ...commentOf('inline', it), file: it.file, line: it.line })),
    ...(await conversationOf(api, number, audience)),
  ].filter(({ key, body }) => body && !heard.includes(key));
  const approvals = reviews.filter((it) => it.state === 'APPROVED' && it.commit_id === commit);

  return {
    changeRequests: requests.map((review) => ({
      author: review.user?.login ?? '',
      body: review.body ?? '',
      url: review.html_url,
      commit: review.commit_id,
      submittedAt: review.submitted_at ?? '',
      comments: inlineOf(review).map(({ file, line, body }) => ({ file, line, body })),
    })),
    comments: await keep(said, ({ author }) => isHeard(api, author, listenTo)),
    approved: (await keep(approvals, (it) => canWrite(api, it.user?.login))).length > 0,
  };
}

/** A request is lifted by its author's approval, or by a dismissal. */
function standingRequests(oldestFirst: Review[]): Review[] {
  const lifts = (later: Review, request: Review) =>
    later.user?.login === request.user?.login && (later.state === 'APPROVED' || later.state === 'DISMISSED');
  return oldestFirst.filter(
    (review, index) =>
      review.state === 'CHANGES_REQUESTED' && !oldestFirst.slice(index).some((it) => lifts(it, review)),
  );
}

async function conversationOf({ octokit, repo }: Api, number: number, { listenTo = [], conversation }: Audience) {
  if (!conversation && listenTo.length === 0) return [];
  const all = await octokit.paginate(octokit.issues.listComments, { ...repo, ...PAGE, issue_number: number });
  return all
    .filter(({ user }) => isAmong(listenTo, user?.login) || (conversation && user?.type !== 'Bot'))
    .map((it) => commentOf('conversation', it));
}

/** Its body is empty if it has nothing for a coder. Review bots keep pages of their own state in HTML comments. */
const commentOf = (kind: string, { id, user, body = '' }: Said): Comment => ({
  key: `${kind}-${id}`,
  author: user?.login ?? '',
  body: isOwn(body) ? '' : (body ?? '').replace(/^<!--.*?-->/gms, '').trim(),
});

/** One request at a time, as GitHub asks of its clients. */
async function keep<T>(items: T[], wanted: (item: T) => Promise<boolean>): Promise<T[]> {
  const kept = [];
  for (const item of items) if (await wanted(item)) kept.push(item);
  return kept;
}
