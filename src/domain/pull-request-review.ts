import type { Spec } from './spec.js';
import { short } from './text.js';

/** The task id says whether the review is posted, so one that is never joins one that is not, and a retry posts too. */
export const pullRequestReviewId = (number: number, commit: string, posted: boolean): string =>
  `review-pr${number}-${short(commit)}${posted ? '-posted' : ''}`;

/** The number of the pull request on which a run's result is to be posted, if any. */
export function postedOn(spec: Spec): number | undefined {
  const number = /^review-pr(\d+)-\w+-posted$/.exec(spec.task.id)?.[1];
  return number && spec.mode === 'review' ? Number(number) : undefined;
}
