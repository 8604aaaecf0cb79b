import type { Discussion, NewReview, Review, ThreadComment } from '../forge.js';
import { type Api, commentsOn, remarkOf, type Said } from './api.js';

interface Listed extends Said {
  state: string;
  dismissed: boolean;
  commit_id: string;
  comments_count: number;
  /** When it was begun. */
  submitted_at: string;
  updated_at: string;
}

interface OnLine extends Said {
  path: string;
  /** One of the two is 0. */
  position: number;
  original_position: number;
  created_at: string;
}

const VERDICTS: Record<string, Review['verdict']> = {
  COMMENT: 'comment',
  REQUEST_CHANGES: 'changes',
  APPROVED: 'approval',
  PENDING: 'draft',
};

export async function discussionOf(api: Api, id: string, withConversation: boolean): Promise<Discussion> {
  // The others are requests for a review.
  const listed = (await api.list<Listed>(`pulls/${id}/reviews`)).filter(({ state }) => state in VERDICTS);
  const comments: ThreadComment[] = [];
  for (const review of listed.filter(({ comments_count }) => comments_count > 0)) {
    for (const it of await api.get<OnLine[]>(`pulls/${id}/reviews/${review.id}/comments`)) {
      // A reply is filed under the review that began its thread, however much later it comes.
      const isReply = review.state !== 'PENDING' && Date.parse(it.created_at) > Date.parse(review.updated_at);
      const line = it.position || it.original_position || null;
      comments.push({ ...remarkOf(it), review: isReply ? undefined : String(review.id), file: it.path, line });
    }
  }
  const reviews = listed.map((review, index): Review => {
    // Gitea dismisses a person's verdict when they give another, though what it asked for is still wanted.
    const isOvertaken = listed.slice(index + 1).some((it) => it.user?.id === review.user?.id && isVerdict(it));
    return {
      ...remarkOf(review),
      verdict: review.dismissed && !isOvertaken ? 'dismissed' : (VERDICTS[review.state] ?? 'draft'),
      commit: review.commit_id || null,
      submittedAt: new Date(review.dismissed ? review.submitted_at : review.updated_at).toISOString(),
    };
  });
  return { reviews, comments, conversation: withConversation ? await commentsOn(api, id) : [] };
}

const isVerdict = ({ state }: Listed): boolean => state === 'APPROVED' || state === 'REQUEST_CHANGES';

export async function postReview(api: Api, id: string, { commit, body, comments }: NewReview): Promise<string> {
  const onLines = comments.map(({ path, line, body }) => ({ path, new_position: line, body }));
  const review = { commit_id: commit, event: 'COMMENT', body, comments: onLines };
  return (await api.send<Listed>('POST', `pulls/${id}/reviews`, review)).html_url;
}
