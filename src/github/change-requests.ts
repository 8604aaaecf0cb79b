import { type Api, PAGE } from './api.js';
import { refusedWith } from './errors.js';

export interface ChangeRequest {
  author: string;
  body: string;
  url: string;
  /** The commit that was reviewed. Null if it has since been forced away. */
  commit: string | null;
  submittedAt: string;
  comments: { file: string; line: number | null; body: string }[];
}

/** The reviews that ask for changes and still stand. Anyone can review a public repository, so only writers count. */
export async function changeRequestsOf(api: Api, number: number): Promise<ChangeRequest[]> {
  const { octokit } = api;
  const query = { ...api.repo, ...PAGE, pull_number: number };
  const oldestFirst = await octokit.paginate(octokit.pulls.listReviews, query);

  const standing = new Map<string, typeof oldestFirst>();
  for (const review of oldestFirst) {
    const author = review.user?.login;
    if (!author) continue;
    if (review.state === 'CHANGES_REQUESTED') standing.set(author, [...(standing.get(author) ?? []), review]);
    if (review.state === 'APPROVED' || review.state === 'DISMISSED') standing.delete(author);
  }
  for (const author of standing.keys()) if (!(await canWrite(api, author))) standing.delete(author);
  if (standing.size === 0) return [];

  const comments = await octokit.paginate(octokit.pulls.listReviewComments, query);
  return [...standing].flatMap(([author, reviews]) =>
    reviews.map((review) => ({
      author,
      body: review.body ?? '',
      url: review.html_url,
      commit: review.commit_id,
      submittedAt: review.submitted_at ?? '',
      comments: comments
        .filter((comment) => comment.pull_request_review_id === review.id && comment.user?.login === author)
        .map((comment) => ({
          file: comment.path,
          line: comment.line ?? comment.original_line ?? null,
          body: comment.body,
        })),
    })),
  );
}

async function canWrite({ octokit, repo }: Api, username: string): Promise<boolean> {
  try {
    const { data } = await octokit.repos.getCollaboratorPermissionLevel({ ...repo, username });
    return ['admin', 'maintain', 'write'].includes(data.permission);
  } catch (error) {
    if (refusedWith(error, 404)) return false;
    throw error;
  }
}
