import { invalidInput } from '../domain/errors.js';
import { pullRequestReviewId } from '../domain/pull-request-review.js';
import { Git } from '../git/git.js';
import { forkPoint } from '../git/repository.js';
import type { Admission } from '../run/admission/admit.js';
import { fetchPullRequest } from '../run/admission/pull-request.js';
import { readSource } from '../run/admission/source.js';
import { trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { ReviewOptions } from './api.js';
import type { ClientContext } from './context.js';
import { taskFor } from './given-task.js';
import { launch } from './starting.js';

/** The configuration is the checkout's, so a pull request is never judged by rules of its own. */
export async function reviewPullRequest(context: ClientContext, options: ReviewOptions): Promise<Admission> {
  const { pr, comment = false, signal } = options;
  if (!pr) throw invalidInput('--comment posts the review on a pull request. Name that with --pr N.');
  if ((options.base ?? options.ref) !== undefined) {
    throw invalidInput('A pull request has its own commits and base. Give --pr alone.');
  }
  const env = captureEnvironment(context.env);
  const { source, picked } = await readSource({ ...options, home: context.home, env, mode: 'review' });
  for (const choice of picked) context.notice(choice);

  const pull = await fetchPullRequest(source, pr, env, signal);
  // What the base has gained since the two parted is no part of the change.
  const parted = await forkPoint({ git: new Git(source.checkout, env) }, pull.base, pull.head);
  const start = pull.head.commit;
  const given = await taskFor(options.task ?? pull.task, () => trackerOf(source, env));
  const task = { ...given, id: pullRequestReviewId(pr, start, comment) };
  const base = { ref: pull.base.ref, commit: parted };
  const warnings = [...source.warnings, ...pull.warnings];
  return launch(context, { ...source, mode: 'review', base, task, start, warnings }, env, signal);
}
