import type { Discussion, NewReview, Review, ThreadComment } from '../forge.js';
import { type Api, commentsOn, PAGE, remarkOf } from './api.js';

const VERDICTS: Record<string, Review['verdict']> = {
  COMMENTED: 'comment',
  CHANGES_REQUESTED: 'changes',
  APPROVED: 'approval',
  DISMISSED: 'dismissed',
};

export async function discussionOf(api: Api, id: string, withConversation: boolean): Promise<Discussion> {
  const { octokit, repo } = api;
  const query = { ...repo, ...PAGE, pull_number: Number(id) };
  const listReviews = async (): Promise<Review[]> =>
    (await octokit.paginate(octokit.pulls.listReviews, query)).map((review) => ({
      ...remarkOf(review),
      verdict: VERDICTS[review.state] ?? 'draft',
      commit: review.commit_id,
      submittedAt: review.submitted_at ?? '',
    }));
  const reviews = await listReviews();
  const inline = (await octokit.paginate(octokit.pulls.listReviewComments, query)).map((it): ThreadComment => {
    const remark = remarkOf(it);
    const review = it.pull_request_review_id?.toString();
    const reviewer = reviews.find(({ id }) => id === review)?.author;
    // Copilot signs its review with one login, and that review's comments with another.
    const author = reviewer?.bot && !it.in_reply_to_id ? { ...reviewer, alias: remark.author?.login } : remark.author;
    return { ...remark, author, review, file: it.path, line: it.line ?? it.original_line ?? null };
  });

  // A comment need not belong to a review. One whose review came too late for the first list waits for the next look.
  const isIn = (known: Review[], { review }: ThreadComment) => known.some(({ id }) => id === review);
  const later = inline.every((it) => isIn(reviews, it)) ? [] : await listReviews();
  const comments = inline.filter((it) => isIn(reviews, it) || !isIn(later, it));
  return { reviews, comments, conversation: withConversation ? await commentsOn(api, id) : [] };
}

export async function postReview({ octokit, repo }: Api, id: string, { commit, body, comments }: NewReview) {
  const onLines = comments.map((comment) => ({ ...comment, side: 'RIGHT' }));
  const review = { pull_number: Number(id), commit_id: commit, event: 'COMMENT', body, comments: onLines } as const;
  return (await octokit.pulls.createReview({ ...repo, ...review })).data.html_url;
}
