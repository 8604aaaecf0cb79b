import { type Api, PAGE } from './api.js';
import { refusedWith } from './errors.js';
import { hasKey, marked } from './own-text.js';

export interface ReviewDraft {
  /** Tells this review from any other. One that is there already is not posted again. */
  key: string;
  commit: string;
  body: string;
  /** Each on a line that the diff shows, as the commit has it. */
  comments: { path: string; line: number; body: string }[];
  /** A body that has the comments in it, should GitHub not take them on their lines. */
  wholeBody: string;
}

/** Answers with the review's address. It neither approves nor blocks: that is for people. */
export async function ensureReview({ octokit, repo }: Api, number: number, draft: ReviewDraft): Promise<string> {
  const pull = { ...repo, pull_number: number };
  const reviews = await octokit.paginate(octokit.pulls.listReviews, { ...pull, ...PAGE });
  const posted = reviews.find(({ body }) => hasKey(body, draft.key));
  if (posted) return posted.html_url;

  const post = async (text: string, onLines: ReviewDraft['comments']) => {
    const comments = onLines.map((comment) => ({ ...comment, side: 'RIGHT', body: marked(comment.body) }));
    const review = { commit_id: draft.commit, event: 'COMMENT', body: marked(text, draft.key), comments } as const;
    return (await octokit.pulls.createReview({ ...pull, ...review })).data.html_url;
  };
  // GitHub refuses the whole review for one line that its own diff lacks, as in a file that is too large to show.
  return post(draft.body, draft.comments).catch((error) =>
    refusedWith(error, 422) && draft.comments.length > 0 ? post(draft.wholeBody, []) : Promise.reject(error),
  );
}
