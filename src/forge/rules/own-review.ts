import { refusedWith } from '../errors.js';
import type { Forge, NewReview } from '../forge.js';
import { hasKey, marked } from '../own-text.js';

export interface ReviewDraft extends NewReview {
  /** Tells this review from any other. One that is there already is not posted again. */
  key: string;
  /** A body that has the comments in it, should the forge not take them on their lines. */
  wholeBody: string;
}

/** Answers with the review's address. It neither approves nor blocks: that is for people. */
export async function ensureReview(forge: Forge, id: string, draft: ReviewDraft): Promise<string> {
  const { key, commit } = draft;
  const { reviews, comments, conversation } = await forge.discussion(id, true);
  const posted = [...reviews, ...conversation].find(({ body }) => hasKey(body, key));
  if (posted) return posted.url;

  // A forge may take the comments one at a time, so a crash can leave some of them posted.
  const onLines = draft.comments
    .map((comment, index) => ({ ...comment, body: marked(comment.body, `${key}-${index}`) }))
    .filter((_, index) => !comments.some(({ body }) => hasKey(body, `${key}-${index}`)));
  try {
    return await forge.postReview(id, { commit, body: marked(draft.body, key), comments: onLines });
  } catch (error) {
    // It refuses a line that its own diff lacks, as in a file that is too large to show.
    if (!refusedWith(error, 400, 422) || onLines.length === 0) throw error;
    return forge.postReview(id, { commit, body: marked(draft.wholeBody, key), comments: [] });
  }
}
